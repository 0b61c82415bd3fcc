import { DOT_SLOT, ROOT_SLOT, UNBOUND_SLOT } from './syntax.ts';

/** The variables of one template while it is parsed. Each gets a slot, so nothing is looked up by name in a render. */
export class Scope {
  slotCount = DOT_SLOT + 1;
  dotSlot = DOT_SLOT;
  rangeDepth = 0;
  /** Every slot assigned to with `=` so far. */
  readonly assigned: number[] = [];
  private readonly names = ['$'];
  private readonly slots = [ROOT_SLOT];

  get size(): number {
    return this.names.length;
  }

  newSlot(): number {
    return this.slotCount++;
  }

  declare(name: string, slot: number): number {
    this.names.push(name);
    this.slots.push(slot);
    return slot;
  }

  find(name: string): number | undefined {
    let found: number | undefined;
    for (let i = this.names.length - 1; i >= 0; i--) {
      if (this.names[i] !== name) continue;
      found = this.slots[i];
      if (found !== UNBOUND_SLOT) break;
    }
    return found;
  }

  unbindFrom(size: number): void {
    this.slots.fill(UNBOUND_SLOT, size);
  }

  forgetFrom(size: number): void {
    this.names.length = size;
    this.slots.length = size;
  }
}
