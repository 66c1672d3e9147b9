import { type Point, type World, walls } from "./world.js";

/** Moves a creature one cell, or makes it attack what stands there. */
export function walk(world: World, id: number, step: Point): void {
  const { position, health, attack } = world.stores;
  const from = position.get(id);
  if (from === undefined) {
    return;
  }
  const to = { x: from.x + step.x, y: from.y + step.y };
  const other = world.creatureAt(to);
  if (other === undefined) {
    if (walls[to.y]?.[to.x] === ".") {
      position.set(id, to);
    }
    return;
  }
  const victim = health.get(other);
  if (other !== id && victim !== undefined) {
    victim.hp -= attack.get(id)?.damage ?? 0;
  }
}

export function hunt(world: World): void {
  const { position, hunts } = world.stores;
  for (const [id, { prey }] of hunts) {
    const from = position.get(id);
    const to = position.get(prey);
    if (from !== undefined && to !== undefined) {
      const y = Math.sign(to.y - from.y);
      walk(world, id, { x: y === 0 ? Math.sign(to.x - from.x) : 0, y });
    }
  }
}

export function reap(world: World): void {
  for (const [id, { hp }] of world.stores.health) {
    if (hp <= 0) {
      world.despawn(id);
    }
  }
}

export function regenerate(world: World): void {
  const health = world.stores.health.get(world.player);
  if (health !== undefined && health.hp < health.max) {
    health.hp++;
  }
}
