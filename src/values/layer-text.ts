import { formatValue } from '../gotemplate/format.ts';
import type { Layer } from './layer.ts';

/** All that a layer says, as text to search or compare without reading it. */
export const layerText = (layer: Layer): string =>
  layer.form === 'text' ? layer.source.text : layer.form === 'flag' ? layer.argument : formatValue(layer.values);
