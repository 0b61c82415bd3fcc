import { type Binding, DOT_SLOT, ROOT_SLOT, UNBOUND_SLOT } from './syntax.ts';

const ROOT: Binding = { name: '$', slot: ROOT_SLOT, outer: undefined };

export function findSlot(latest: Binding, name: string): number | undefined {
  let found: number | undefined;
  for (let binding: Binding | undefined = latest; binding; binding = binding.outer) {
    if (binding.name !== name) continue;
    found = binding.slot;
    if (found !== UNBOUND_SLOT) break;
  }
  return found;
}

/** The variables of one template while it is parsed. Each gets a slot, so nothing is looked up by name in a render. */
export class Scope {
  slotCount = DOT_SLOT + 1;
  dotSlot = DOT_SLOT;
  rangeDepth = 0;
  /** The latest declaration, which leads to all others. */
  bindings = ROOT;
  /** Every slot assigned to with `=` so far. */
  readonly assigned: number[] = [];

  newSlot(): number {
    return this.slotCount++;
  }

  declare(name: string, slot: number): number {
    this.bindings = { name, slot, outer: this.bindings };
    return slot;
  }

  hasAll(names: readonly string[]): boolean {
    for (let i = 0; i < names.length; i++) if (findSlot(this.bindings, names[i]!) === undefined) return false;
    return true;
  }

  /** Keeps the names declared since `earlier`, but not their variables. */
  unbindSince(earlier: Binding): void {
    let latest = this.bindings;
    this.bindings = earlier;
    for (; latest !== earlier; latest = latest.outer!) this.declare(latest.name, UNBOUND_SLOT);
  }
}
