import { type Style, styleFor } from '../report/style.ts';
import type { Arguments } from './parse-arguments.ts';

/** Colour on a terminal, unless a flag, NO_COLOR or FORCE_COLOR says otherwise. */
export function terminalStyle(name: 'stdout' | 'stderr', options: Arguments['options'] = {}): Style {
  // Node leaves isTTY undefined on a pipe, and picocolors takes undefined as leave to guess, which colours under CI.
  const { isTTY = false, columns } = process[name];
  const { NO_COLOR, FORCE_COLOR, TERM, COLUMNS } = process.env;
  const isAutomatic = !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : isTTY && TERM !== 'dumb');
  const hasColor = options.color === 'always' || (options.color !== 'never' && !options.noColor && isAutomatic);
  return styleFor(hasColor, (isTTY && columns) || Number(COLUMNS) || undefined);
}
