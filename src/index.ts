/** Fathom as a library. `openTarget` gives releases; `render` prints one, and an `Analysis` answers questions about one. */
import { printRendering } from './chart/print.ts';
import type { Release } from './chart/release.ts';
import { renderForOutput } from './chart/render.ts';
import type { Analysis } from './explain/analysis.ts';
import { listValues, type ValuesListing } from './explain/values.ts';
import { type KeyAnswer, whyKey } from './explain/why.ts';
import { type Host, localHost } from './host/host.ts';
import { type LintOptions, type LintResult, lint as lintTarget } from './lint/lint.ts';
import { loadTarget } from './targets/load.ts';
import type { TargetOptions } from './targets/options.ts';
import type { Target } from './targets/target.ts';
import { type ValidateOptions, type Validation, validate as validateTarget } from './validate/validate.ts';
import { parseKey } from './values/key-path.ts';

export type { Release } from './chart/release.ts';
export { Analysis, type AnalysisOptions } from './explain/analysis.ts';
export { type Blame, type BlamedLine, type BlameFilter, blame } from './explain/blame.ts';
export type { ChainLink, Outcome } from './explain/chain.ts';
export type { Citation, Decision, Excerpt, Location } from './explain/citation.ts';
export { type DiffOptions, diffTargets } from './explain/diff/diff.ts';
export type { Cause, Change, DeadOverride, Diff } from './explain/diff/types.ts';
export { type ListedRelease, listReleases } from './explain/list.ts';
export type { Contest } from './explain/losses.ts';
export type { Json } from './explain/plain.ts';
export { describeFailure, type Problem } from './explain/problem.ts';
export type { Reach } from './explain/reach.ts';
export type { Reason } from './explain/reasons.ts';
export { type FieldAnswer, whyField } from './explain/why-field.ts';
export { type StateAnswer, whyState } from './explain/why-state.ts';
export { diskFileSystem } from './host/disk.ts';
export type { Finding, Severity } from './lint/finding.ts';
export { FathomError } from './model/errors.ts';
export type { FileSystem } from './model/file-system.ts';
export { fixedWorld } from './model/world.ts';
export type {
  Host,
  KeyAnswer,
  LintOptions,
  LintResult,
  Target,
  TargetOptions,
  ValidateOptions,
  Validation,
  ValuesListing,
};

/** Reads a chart, a helmfile or a fleet. `host` replaces parts of this machine, such as its files or variables. */
export async function openTarget(options: TargetOptions, host: Partial<Host> = {}): Promise<Target> {
  const target = await loadTarget(options, localHost(host));
  // Answers are synchronous, and cannot load the releases that were left out once they need their secrets.
  await target.siblings?.complete();
  return target;
}

/** What `fathom template` prints for one release. Throws a `FathomError` where Helm would fail. */
export const render = (release: Release): string => printRendering(renderForOutput(release));

/** `key` is written as for `--set`. Undefined where the values could not be merged; see `analysis.failure`. */
export const why = (analysis: Analysis, key: string): KeyAnswer | undefined => whyKey(analysis, parseKey(key));

/** The merged values and who set each. Undefined where they could not be merged. */
export const values = ({ merged, secrets }: Analysis): ValuesListing | undefined =>
  merged && listValues(merged.values, secrets);

/** Loads the target itself, since a file is judged over every environment that reads it. */
export const lint = (options: TargetOptions & LintOptions, host: Partial<Host> = {}): Promise<LintResult> =>
  lintTarget(options, localHost(host), options);

/** Whether Kubernetes would accept a target's manifests: offline, or by the API server's word with `dryRun: 'server'`. */
export const validate = (options: ValidateOptions, host: Partial<Host> = {}): Promise<Validation> =>
  validateTarget(options, localHost(host));
