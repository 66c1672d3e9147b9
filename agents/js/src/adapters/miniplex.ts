import { type Adapter, type Fields, type Getter, valueOf } from "../adapter.js";
import { type ObjectsOptions, objects } from "./objects.js";

/** The part of a miniplex world that the adapter uses. */
interface World<E> {
  readonly entities: readonly E[];
  add(entity: E): unknown;
  remove(entity: E): unknown;
  reindex(entity: E): void;
  removeComponent(entity: E, component: keyof E): void;
}

export interface MiniplexOptions<E extends object> extends Pick<ObjectsOptions<E>, "id" | "name"> {
  world: Getter<World<E>>;
}

/** Returns the adapter for miniplex 2. It does not call `world.id`, which would give out ids that the game then sees. */
export function miniplex<E extends object>(options: MiniplexOptions<E>): Adapter {
  const world = (): World<E> => valueOf(options.world);
  const adapter = objects<E>({
    ...options,
    world,
    entities: () => world().entities,
    set(entity, name, value) {
      (entity as Fields)[name] = value;
      world().reindex(entity);
    },
    remove: (entity, name) => world().removeComponent(entity, name as keyof E),
    spawn() {
      const entity = {} as E;
      world().add(entity);
      return entity;
    },
    despawn: (entity) => world().remove(entity),
  });
  return { ...adapter, library: "miniplex" };
}
