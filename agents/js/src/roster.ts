import type { Adapter, EntityId } from "./adapter.js";

/** How the living entities differ from those that have been reported. */
export interface RosterChanges {
  born: Set<EntityId>;
  dead: Set<EntityId>;
  names: Map<EntityId, string>;
}

/** Reports whether ecsctl takes an id for a name too, as it does any id that is not all digits. */
export function isName(id: EntityId): boolean {
  return /\D/.test(String(id));
}

/** Remembers the entities that have been reported to ecsctl, and their names. */
export class Roster {
  private readonly names = new Map<EntityId, string>();
  /** The entities, by the text of their ids. */
  private readonly ids = new Map<string, EntityId>();
  /** The ids as the adapter last listed them, which may repeat. */
  private readonly listing: EntityId[] = [];
  /** Whether the listing is known to have exactly the reported entities. */
  private isListingReported = false;

  constructor(
    private readonly adapter: Adapter,
    private readonly options: { name?(id: EntityId): string | undefined },
  ) {}

  has(id: EntityId): boolean {
    return this.names.has(id);
  }

  /** Returns the entity whose id has this text. */
  idOf(text: string): EntityId | undefined {
    return this.ids.get(text);
  }

  add(id: EntityId): void {
    this.names.set(id, "");
    this.ids.set(String(id), id);
    this.isListingReported = false;
  }

  delete(id: EntityId): void {
    this.names.delete(id);
    this.ids.delete(String(id));
    this.isListingReported = false;
  }

  /** Finds spawns, despawns and new names. They do not count as reported until `commit`. */
  compare(): RosterChanges {
    const changes: RosterChanges = { born: new Set(), dead: new Set(), names: new Map() };
    this.list();
    if (!this.isListingReported) {
      this.compareListing(changes);
    }
    if (this.options.name !== undefined || this.adapter.nameOf !== undefined) {
      this.compareNames(changes);
    }
    return changes;
  }

  /** Records the result of the last `compare` as reported. */
  commit({ born, dead, names }: RosterChanges): void {
    dead.forEach((id) => this.delete(id));
    born.forEach((id) => this.add(id));
    names.forEach((name, id) => this.names.set(id, name));
    this.isListingReported = true;
  }

  /** Renews the listing. Most often the adapter gives the same ids in the same order, and no id need be looked up. */
  private list(): void {
    const { listing } = this;
    let count = 0;
    this.adapter.forEachEntity((id) => {
      if (listing[count] !== id) {
        listing[count] = id;
        this.isListingReported = false;
      }
      count++;
    });
    if (count < listing.length) {
      listing.length = count;
      this.isListingReported = false;
    }
  }

  private compareListing({ born, dead }: RosterChanges): void {
    const living = new Set(this.listing);
    for (const id of living) {
      if (!this.names.has(id)) {
        born.add(id);
      }
    }
    if (living.size - born.size === this.names.size) {
      return;
    }
    for (const id of this.names.keys()) {
      if (!living.has(id)) {
        dead.add(id);
      }
    }
  }

  private compareNames({ born, dead, names }: RosterChanges): void {
    const compareName = (reported: string, id: EntityId): void => {
      if (dead.size > 0 && dead.has(id)) {
        return;
      }
      const name = String(this.options.name?.(id) ?? this.adapter.nameOf?.(id) ?? "");
      if (name !== reported) {
        names.set(id, name);
      }
    };
    this.names.forEach(compareName);
    born.forEach((id) => compareName("", id));
  }
}
