// The standard game of the engine conformance suite, once for each adapter.

import * as bitecs4 from "bitecs-0.4";
import * as bitecs3 from "bitecs";
import { createWorld, trait, universe } from "koota";
import { World } from "miniplex";
import { type Adapter, type EntityId, bitecs, koota, maps, miniplex, objects } from "../src/index.js";

export interface StandardGame {
  adapter: Adapter;
  /** The name of each of the first three entities. */
  names: Map<EntityId, string>;
  move: () => void;
  heal: () => void;
  actions?: Record<string, () => unknown>;
}

const starts = [
  { name: "a", hp: 10, moves: true },
  { name: "b", hp: 20, moves: true },
  { name: "c", hp: 30, moves: false },
];

/** Spawns the three entities, and returns their names by id. */
function populate(spawn: (start: (typeof starts)[number]) => EntityId): Map<EntityId, string> {
  return new Map(starts.map((start) => [spawn(start), start.name]));
}

function mapsGame(): StandardGame {
  const health = new Map<string, { hp: number }>();
  const position = new Map<string, { x: number }>();
  let spawned = 0;
  populate(({ name, hp, moves }) => {
    health.set(name, { hp });
    if (moves) {
      position.set(name, { x: 0 });
    }
    return name;
  });
  return {
    adapter: maps({ stores: { health, position }, spawn: () => `entity-${++spawned}` }),
    names: new Map(), // The ids are the names.
    move: () => position.forEach((value) => value.x++),
    heal: () => health.get("a")!.hp++,
  };
}

function objectsGame(): StandardGame {
  class health {
    constructor(public hp: number) {}
  }
  class position {
    x = 0;
    advance(): void {
      this.x++;
    }
  }
  class Entity {
    static count = 0;
    readonly id = ++Entity.count;
    readonly components = new Map<unknown, health | position>();
  }
  const entities = new Set<Entity>();
  function spawn(): Entity {
    const entity = new Entity();
    entities.add(entity);
    return entity;
  }
  const names = populate(({ hp, moves }) => {
    const { id, components } = spawn();
    components.set(health, new health(hp));
    if (moves) {
      components.set(position, new position());
    }
    return id;
  });
  const [a] = entities;
  return {
    adapter: objects({
      entities: () => entities,
      id: (entity) => entity.id,
      components: (entity) => entity.components,
      spawn,
      despawn: (entity) => entities.delete(entity),
    }),
    names,
    move: () => entities.forEach((entity) => (entity.components.get(position) as position | undefined)?.advance()),
    heal: () => (a!.components.get(health) as health).hp++,
  };
}

function bitecs3Game(): StandardGame {
  const world = bitecs3.createWorld();
  const health = bitecs3.defineComponent({ hp: bitecs3.Types.i32 });
  const position = bitecs3.defineComponent({ x: bitecs3.Types.f32 });
  const moving = bitecs3.defineQuery([position]);
  const names = populate(({ hp, moves }) => {
    const id = bitecs3.addEntity(world);
    bitecs3.addComponent(world, health, id);
    health.hp[id] = hp;
    if (moves) {
      bitecs3.addComponent(world, position, id);
    }
    return id;
  });
  const [a] = names.keys();
  return {
    adapter: bitecs({ library: bitecs3, world, components: { health, position } }),
    names,
    move: () => moving(world).forEach((id) => position.x[id]!++),
    heal: () => health.hp[a as number]!++,
  };
}

function bitecs4Game(): StandardGame {
  const world = bitecs4.createWorld();
  const health = { hp: [] as number[] };
  const position = { x: new Float32Array(100) };
  const names = populate(({ hp, moves }) => {
    const id = bitecs4.addEntity(world);
    bitecs4.addComponent(world, id, health);
    health.hp[id] = hp;
    if (moves) {
      bitecs4.addComponent(world, id, position);
    }
    return id;
  });
  const [a] = names.keys();
  return {
    adapter: bitecs({ library: bitecs4, world, components: { health, position } }),
    names,
    move: () => bitecs4.query(world, [position]).forEach((id) => position.x[id]!++),
    heal: () => health.hp[a as number]!++,
  };
}

function miniplexGame(): StandardGame {
  const world = new World<{ health?: { hp: number }; position?: { x: number } }>();
  const moving = world.with("position");
  const names = populate(({ hp, moves }) => world.id(world.add({ health: { hp }, ...(moves && { position: { x: 0 } }) }))!);
  const [a] = world.entities;
  return {
    adapter: miniplex({ world, id: (entity) => world.id(entity)! }),
    names,
    move: () => moving.entities.forEach((entity) => entity.position.x++),
    heal: () => a!.health!.hp++,
  };
}

function kootaGame(): StandardGame {
  universe.reset(); // Koota allows only 16 worlds.
  const world = createWorld();
  const health = trait({ hp: 0 });
  const position = trait(() => ({ x: 0 }));
  const names = populate(({ hp, moves }) => world.spawn(health({ hp }), ...(moves ? [position] : [])));
  const a = world.queryFirst(health)!;
  return {
    adapter: koota({ world, traits: { health, position } }),
    names,
    move: () => world.query(position).updateEach(([value]) => value.x++),
    heal: () => a.set(health, ({ hp }) => ({ hp: hp + 1 })),
  };
}

/** A koota game whose traits have defaults and class instances, and whose world has a trait of its own. */
function kootaTraitsGame(): StandardGame {
  class Spin {
    x = 0;
    w = 1;
    onChange = (): void => {};
  }
  universe.reset();
  const spawner = trait({ max: 50 });
  const body = trait({ mass: 5, spin: () => new Spin() });
  const world = createWorld(spawner);
  const names = populate(({ name }) => (name === "a" ? world.spawn(body) : world.spawn()));
  const spin = (): unknown => world.queryFirst(body)?.get(body)?.spin;
  const original = spin();
  const actions = { spinIsOriginal: () => spin() === original };
  return { adapter: koota({ world, traits: { spawner, body } }), names, move() {}, heal() {}, actions };
}

export const standardGames: Record<string, () => StandardGame> = {
  maps: mapsGame,
  objects: objectsGame,
  "bitecs-0.3": bitecs3Game,
  "bitecs-0.4": bitecs4Game,
  miniplex: miniplexGame,
  koota: kootaGame,
  "koota-traits": kootaTraitsGame,
};
