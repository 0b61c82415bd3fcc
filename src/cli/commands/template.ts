import { resolve } from 'node:path';
import { outputFiles, printChunks } from '../../chart/print.ts';
import type { Release } from '../../chart/release.ts';
import { renderRelease } from '../../chart/render.ts';
import type { Rendering } from '../../chart/rendering.ts';
import { writeChunks, writeFileAtomically, writeTo } from '../../host/write.ts';
import { FathomError } from '../../model/errors.ts';
import { loadTarget } from '../../targets/load.ts';
import type { ExitStatus, Invocation } from '../command.ts';
import { targetOptions } from '../target-options.ts';

export async function run(invocation: Invocation): Promise<ExitStatus> {
  const { options, host } = invocation;
  const target = await loadTarget(targetOptions(invocation), host);
  if (options.debug) (await import('./template-diagnosis.ts')).printMergedValues(target, invocation);

  const renderings: Rendering[] = [];
  const failed: { release: Release; error: FathomError }[] = [];
  for (const release of target.releases) {
    try {
      renderings.push(renderRelease(release));
    } catch (error) {
      if (!(error instanceof FathomError)) throw error;
      failed.push({ release, error });
    }
  }
  const hasFailed = failed.length + target.failures.length > 0;
  if (!hasFailed || options.keepGoing) for (const rendering of renderings) emit(rendering, invocation);
  return hasFailed ? (await import('./template-diagnosis.ts')).printRenderFailures(target, failed, invocation) : 0;
}

function emit(rendering: Rendering, { options, host }: Invocation): void {
  for (const { message } of rendering.merged.warnings) host.notify(`warning: ${message}`);
  const { outputDir, releaseName, showOnly } = options;
  if (typeof outputDir !== 'string') {
    writeChunks(1, printChunks(rendering, { showOnly: showOnly as string[] | undefined }));
    return;
  }
  const folder = releaseName ? `${outputDir}/${rendering.release.name}` : outputDir;
  for (const { path, text } of outputFiles(rendering)) {
    writeFileAtomically(resolve(host.files.workingFolder, folder, path), text);
    writeTo(1, `wrote ${folder}/${path}\n`);
  }
}
