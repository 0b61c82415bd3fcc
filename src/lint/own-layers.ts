import type { Release } from '../chart/release.ts';
import { FathomError } from '../model/errors.ts';
import { combineLayers } from '../values/combine.ts';
import { type Override, overridesIn } from './subject.ts';

/** The keys of a release's own layers, without reading its chart. None where a layer cannot be read. */
export function overridesOf({ layers, settings }: Release): Override[] {
  try {
    return overridesIn(combineLayers(layers, { profile: settings.profile, traced: true }).layers);
  } catch (error) {
    if (error instanceof FathomError) return [];
    throw error;
  }
}
