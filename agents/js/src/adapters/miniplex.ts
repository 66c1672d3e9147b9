import { type Adapter, type Fields, type Getter, valueOf } from "../adapter.js";
import { objects } from "./objects.js";

/** The part of a miniplex world that the adapter uses. */
interface World {
  readonly entities: readonly object[];
  id(entity: never): number | undefined;
  add(entity: never): unknown;
  remove(entity: never): unknown;
  reindex(entity: never): void;
  removeComponent(entity: never, component: never): void;
}

export interface MiniplexOptions {
  world: Getter<World>;
}

/** Returns the adapter for miniplex 2. An entity's id is the one that `world.id` gives. */
export function miniplex(options: MiniplexOptions): Adapter {
  const world = (): World => valueOf(options.world);
  const adapter = objects<object>({
    world,
    entities: () => world().entities,
    id: (entity) => world().id(entity as never) ?? -1,
    set(entity, name, value) {
      (entity as Fields)[name] = value;
      world().reindex(entity as never);
    },
    remove: (entity, name) => world().removeComponent(entity as never, name as never),
    spawn: () => world().add({} as never) as object,
    despawn: (entity) => world().remove(entity as never),
  });
  return { ...adapter, library: "miniplex" };
}
