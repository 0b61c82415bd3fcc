// Renders the example, then saves all that V8 compiled on the way for later starts.
const { writeFileSync } = require('node:fs');
const { setFlagsFromString } = require('node:v8');
const { CODE_CACHE, launch } = require('../bin/launch.cjs');

process.argv.splice(2, Infinity, 'why', 'image.tag', 'examples/shop/chart', '-f', 'examples/shop/prod.yaml');
if (process.env.EAGER) setFlagsFromString('--no-lazy');
const script = launch();
if (process.env.EAGER) setFlagsFromString('--lazy');
process.on('exit', () => writeFileSync(CODE_CACHE, script.createCachedData()));
