import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { FileLine } from './highlight.ts';
import type { ReleaseModel } from './release-model.ts';
import { shortPath } from './words.ts';

interface Moves {
  readonly model: ReleaseModel;
  showFile(at: FileLine): void;
  showManifest(line: number): void;
  selectKey(key: string): void;
  selectLine(line: number): void;
}

/** Missing in the fleet view. */
export const Navigation = createContext<Moves | undefined>(undefined);

export const useMoves = (): Moves => useContext(Navigation)!;

/** `file:line`, which is a link where the file is one of the layers. */
export function PlaceLink({ place }: { place: string }) {
  const moves = useContext(Navigation);
  const [, file = place, line] = /^(.*):(\d+)$/s.exec(place) ?? [];
  if (!moves?.model.hasFile(file))
    return (
      <span class="place" title={place}>
        {shortPath(place)}
      </span>
    );
  return (
    <button
      type="button"
      class="place link"
      title={place}
      onClick={() => moves.showFile({ file, line: Number(line ?? 1) })}
    >
      {shortPath(place)}
    </button>
  );
}
