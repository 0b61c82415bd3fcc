import type { Release } from '../../chart/release.ts';
import { Analysis } from '../../explain/analysis.ts';
import { describeFailure } from '../../explain/problem.ts';
import { valuesLines } from '../../explain/values.ts';
import { writeTo } from '../../host/write.ts';
import type { FathomError } from '../../model/errors.ts';
import { valuesText } from '../../report/values.ts';
import type { Target } from '../../targets/target.ts';
import { printFailures } from '../answers.ts';
import type { ExitStatus, Invocation } from '../command.ts';
import { terminalStyle } from '../terminal.ts';

const analyze = (release: Release, { options }: Invocation) =>
  new Analysis(release, { showSecrets: options.showSecrets === true });

export function printMergedValues({ releases }: Target, invocation: Invocation): void {
  const style = terminalStyle('stderr', invocation.options);
  for (const release of releases) {
    const { merged, secrets } = analyze(release, invocation);
    if (merged)
      writeTo(2, `# Merged values of ${release.id}\n${valuesText(valuesLines(merged.values, secrets), true, style)}`);
  }
}

/** A plain render knows neither the values behind a failure nor which are secret, so each is run again, traced. */
export function printRenderFailures(
  target: Target,
  failed: readonly { release: Release; error: FathomError }[],
  invocation: Invocation,
): ExitStatus {
  return printFailures(target, [
    ...target.failures.map(({ id, error }) => ({ id, problem: describeFailure(error) })),
    ...failed.map(({ release, error }) => {
      const analysis = analyze(release, invocation);
      return { id: release.id, problem: describeFailure(analysis.failure ?? error, analysis) };
    }),
  ]);
}
