import { shownUrl } from '../../host/remote/address.ts';
import { writeTo } from '../../host/write.ts';
import { FathomError } from '../../model/errors.ts';
import { type Vendored, vendorDependencies } from '../../targets/remote/vendor-dependencies.ts';
import type { ExitStatus, Invocation } from '../command.ts';
import { outputFormat, targetOptions } from '../target-options.ts';

function report({ dependencies, removed, lock }: Vendored): string {
  const lines = new Set([
    ...dependencies.map(({ file, repository }) => (repository ? `Saved ${file} from ${repository}` : `Kept ${file}`)),
    ...removed.map((file) => `Removed ${file}`),
    ...(lock ? [`Wrote ${lock}`] : []),
  ]);
  return [...lines].join('\n') || 'The chart has no dependencies.';
}

export const dependencyCommand = (mode: 'update' | 'build') => ({
  async run(invocation: Invocation): Promise<ExitStatus> {
    const { positionals, host } = invocation;
    if (positionals.length > 1) throw new FathomError(`expected one chart, but got: ${positionals.join(' ')}`);
    const format = outputFormat(invocation, ['text', 'json']);
    const result = await vendorDependencies(mode, targetOptions(invocation), host);
    const dependencies = result.dependencies.map((entry) => ({ ...entry, repository: shownUrl(entry.repository) }));
    const shown = { ...result, dependencies };
    writeTo(1, `${format === 'json' ? JSON.stringify(shown, null, 2) : report(shown)}\n`);
    return 0;
  },
});
