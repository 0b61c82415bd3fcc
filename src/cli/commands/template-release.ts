/** What `template` does with one release of many, on whichever thread. */
import { join } from 'node:path';
import { type Chunk, outputFiles, printChunks } from '../../chart/print.ts';
import type { Release } from '../../chart/release.ts';
import { renderRelease } from '../../chart/render.ts';
import { stageFiles } from '../../host/staging.ts';
import { toBytes } from '../../model/bytes.ts';
import { layerText } from '../../values/layer-text.ts';

export interface OutputSettings {
  readonly showOnly?: readonly string[];
  /** With `--output-dir`: where each release's files wait, in a folder of its number. */
  readonly stage?: string;
}

export interface Product {
  /** Empty where the files are staged. */
  readonly output: readonly Uint8Array[];
  readonly warnings: readonly string[];
}

/** Runs of text become one buffer each. Bytes stay as they are, since releases share them. */
function encoded(chunks: readonly Chunk[]): Uint8Array[] {
  const buffers: Uint8Array[] = [];
  let text = '';
  for (const chunk of chunks) {
    if (typeof chunk === 'string') text += chunk;
    else {
      buffers.push(toBytes(text), chunk);
      text = '';
    }
  }
  return [...buffers, toBytes(text)];
}

export function produce(release: Release, index: number, { showOnly, stage }: OutputSettings): Product {
  const rendering = renderRelease(release);
  const warnings = rendering.merged.warnings.map(({ message }) => `warning: ${release.id}: ${message}`);
  if (stage === undefined)
    return { output: encoded(printChunks(rendering, { showOnly, mayMatchNothing: true })), warnings };
  stageFiles(join(stage, String(index)), outputFiles(rendering));
  return { output: [], warnings };
}

/** Tells whether two threads read the same release, which they do not where a target computes random values. */
export function fingerprintOf({ id, name, namespace, layers, manifests }: Release): number {
  let hash = 0;
  for (const text of [id, name, namespace, ...layers.map(layerText), ...manifests.map((source) => source.text)]) {
    for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  }
  return hash;
}
