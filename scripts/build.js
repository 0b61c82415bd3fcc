// Bundles the command and the library into dist/. With --types it also writes the library's declarations.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

const common = { bundle: true, platform: 'node', target: 'node20', packages: 'external', logLevel: 'warning' };

rmSync('dist/cli.cjs.cache', { force: true });
await build({
  ...common,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/cli.cjs',
  format: 'cjs',
  minifyWhitespace: true,
  minifySyntax: true,
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': '__filename' },
  // bin/launch.cjs runs it as a plain script, the only kind that V8's code cache takes on Node 20.
  banner: { js: '(function (require, __filename, __dirname) {' },
  footer: { js: '})' },
});
execFileSync(process.execPath, ['scripts/code-cache.cjs'], { stdio: ['ignore', 'ignore', 'inherit'] });
