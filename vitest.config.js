import { defineConfig } from 'vitest/config';

// Commands under test run as in a pipeline, whatever the developer's terminal asks for.
const env = { CI: 'true', NO_COLOR: '', FORCE_COLOR: '' };

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'unit', env, include: ['test/**/*.test.ts'], exclude: ['test/real/**'], testTimeout: 60_000 } },
      { test: { name: 'real', env, include: ['test/real/**/*.test.ts'], testTimeout: 180_000, hookTimeout: 180_000 } },
    ],
  },
});
