// Helm's install hook. A checkout of the sources is built; an installed package is ready as it is.
const { execSync } = require('node:child_process');
const { existsSync } = require('node:fs');
const { join } = require('node:path');

const root = join(__dirname, '..');
const isBuilt = existsSync(join(root, 'dist/cli.cjs')) && !process.argv.includes('--rebuild');
if (existsSync(join(root, 'src')) && !isBuilt) execSync('npm ci --include=dev', { cwd: root, stdio: 'inherit' });
