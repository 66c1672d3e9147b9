// Values travel as data, which has no identity and no class. This file remembers the game's objects,
// so that a write can put the same object back, or make a new one of the right class.

/** How many of its former objects one row keeps alive. */
const maxFormerPerRow = 64;
/** How many objects of its removed rows one component keeps alive. */
const maxRemovedPerComponent = 4096;
/** The most classes that are remembered for one component. */
const maxClassesPerComponent = 64;

/** The objects that one entity's component holds, and those that it held earlier. */
export class RowHistory {
  private held: readonly object[] = [];
  /** The objects that have left the row, oldest first. */
  readonly former: object[] = [];
  /** Whether any object has ever left the row. */
  hasLostObjects = false;

  get objects(): readonly object[] {
    return this.held;
  }

  /** Notes what the row holds now, and returns whether that has changed. */
  update(objects: readonly object[]): boolean {
    const { held, former } = this;
    if (held.length === objects.length && held.every((object, i) => object === objects[i])) {
      return false;
    }
    if (held.length === 1 && objects.length === 1 && !former.includes(objects[0]!)) {
      append(former, held, maxFormerPerRow); // Many games replace a flat component in every frame.
    } else {
      this.noteMoves(objects);
    }
    this.hasLostObjects ||= former.length > 0;
    this.held = objects;
    return true;
  }

  /** Brings `former` up to date. An object that one of its two places gives up counts as having left. */
  private noteMoves(objects: readonly object[]): void {
    const places = new Map<object, number>();
    this.held.forEach((object) => places.set(object, (places.get(object) ?? 0) + 1));
    for (const object of objects) {
      const unmatched = places.get(object) ?? 0;
      const index = unmatched === 0 ? this.former.lastIndexOf(object) : -1;
      places.set(object, Math.max(unmatched - 1, 0));
      if (index >= 0) {
        this.former.splice(index, 1);
      }
    }
    append(this.former, [...places.keys()].filter((object) => places.get(object)! > 0), maxFormerPerRow);
  }
}

/** The objects that one component has had, in any row. */
export class ComponentHistory {
  /** The objects of the rows that were removed, oldest first. */
  readonly removed: object[] = [];
  /** One instance of each class, by prototype. */
  readonly examples = new Map<unknown, object>();

  noteClasses(objects: readonly object[]): void {
    for (const object of objects) {
      const prototype: unknown = Object.getPrototypeOf(object);
      if (this.examples.size < maxClassesPerComponent && !this.examples.has(prototype)) {
        this.examples.set(prototype, object);
      }
    }
  }

  noteRemoval(row: RowHistory | undefined): void {
    append(this.removed, row?.objects ?? [], maxRemovedPerComponent);
  }
}

/** Appends to a list, which keeps at least the latest `limit` items and all of the new ones. */
function append(list: object[], objects: readonly object[], limit: number): void {
  if (list.length >= 2 * limit) {
    list.splice(0, list.length - limit);
  }
  for (const object of objects) {
    list.push(object);
  }
}
