// The dungeon's data: one Map for each component.

export interface Point {
  x: number;
  y: number;
}

export const walls = [
  "####################",
  "#........#.........#",
  "#........#.........#",
  "#..................#",
  "#........#.........#",
  "####################",
];

export class World {
  readonly stores = {
    position: new Map<number, Point>(),
    health: new Map<number, { hp: number; max: number }>(),
    attack: new Map<number, { damage: number }>(),
    glyph: new Map<number, string>(),
    hunts: new Map<number, { prey: number }>(),
  };
  private lastId = 0;
  readonly player = this.spawnCreature("@", { x: 2, y: 3 }, 20, 3);

  constructor() {
    this.spawnOrc(7, 3);
    this.spawnOrc(17, 1);
  }

  spawn(): number {
    return ++this.lastId;
  }

  despawn(id: number): void {
    Object.values(this.stores).forEach((store) => store.delete(id));
  }

  spawnOrc(x: number, y: number): number {
    const id = this.spawnCreature("o", { x, y }, 6, 2);
    this.stores.hunts.set(id, { prey: this.player });
    return id;
  }

  creatureAt({ x, y }: Point): number | undefined {
    return [...this.stores.position].find(([, at]) => at.x === x && at.y === y)?.[0];
  }

  private spawnCreature(glyph: string, position: Point, hp: number, damage: number): number {
    const id = this.spawn();
    this.stores.position.set(id, position);
    this.stores.health.set(id, { hp, max: hp });
    this.stores.attack.set(id, { damage });
    this.stores.glyph.set(id, glyph);
    return id;
  }
}
