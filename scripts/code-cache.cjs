// Runs the command line that it is given, then saves all that V8 compiled on the way for later starts of that command.
const { writeFileSync } = require('node:fs');
const { codeCacheFor, launch } = require('../bin/launch.cjs');

const script = launch();
process.on('exit', () => writeFileSync(codeCacheFor(process.argv[2]), script.createCachedData()));
