import type { Release } from '../chart/release.ts';
import { FathomError } from '../model/errors.ts';
import type { KeyPath } from '../model/value.ts';
import { readLayer } from '../values/read-layer.ts';
import { type Location, locate } from './citation.ts';
import { originAt } from './value-tree.ts';

/** A place that sets a key to no effect. Its value is left out, since no render tells whether that is a secret. */
export interface IgnoredEntry extends Location {
  readonly reason: string;
  readonly hiddenBy?: Location;
}

export function ignoredEntries({ ignored, settings: { profile } }: Release, path: KeyPath): IgnoredEntry[] | undefined {
  const entries = ignored?.flatMap(({ layer, reason, place: hider }) => {
    try {
      const place = originAt(readLayer(layer, { profile, traced: true }).values, path)?.place;
      return place ? [{ ...locate(place), reason, hiddenBy: hider && locate(hider) }] : [];
    } catch (error) {
      // What is never read may as well be invalid.
      if (error instanceof FathomError) return [];
      throw error;
    }
  });
  return entries?.length ? entries : undefined;
}
