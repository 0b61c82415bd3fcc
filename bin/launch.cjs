// Starts the bundled command from V8's code cache. Compiling it anew would take longer than most renders.
const { readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');

const BUNDLE = join(__dirname, '../dist/cli.cjs');

/** Loading a cache takes time too, so `template` has one with no code for explaining. */
const codeCacheFor = (command) => join(__dirname, `../dist/${command === 'template' ? 'template' : 'explain'}.cache`);

/** A run is short, so optimising early and collecting a small heap often cost more than they gain. */
function tuneV8() {
  const major = Number.parseInt(process.versions.v8, 10);
  if (major <= 11) setFlagsFromString('--interrupt-budget=4000000');
  else setFlagsFromString('--invocation-count-for-turbofan=100000 --invocation-count-for-maglev=20000');
  setFlagsFromString('--semi-space-growth-factor=16');
  // Helm allows a thousand nested includes, which is more than the default stack holds.
  if (process.platform !== 'win32') setFlagsFromString('--stack-size=3000');
}

function readCodeCache() {
  try {
    return readFileSync(codeCacheFor(process.argv[2]));
  } catch {
    return undefined;
  }
}

/** V8 ignores a cache that another version made. */
function launch() {
  tuneV8();
  const script = new Script(readFileSync(BUNDLE, 'latin1'), { filename: BUNDLE, cachedData: readCodeCache() });
  script.runInThisContext()(require, BUNDLE, dirname(BUNDLE));
  return script;
}

module.exports = { codeCacheFor, launch };
