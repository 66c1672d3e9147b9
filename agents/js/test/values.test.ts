import assert from "node:assert/strict";
import { test } from "node:test";
import * as bitecs3 from "bitecs";
import * as bitecs4 from "bitecs-0.4";
import { createWorld, relation } from "koota";
import { World } from "miniplex";
import { bitecs, koota, maps, miniplex } from "../src/index.js";
import { Client, everything } from "./client.js";

class Vector {
  constructor(public x: number) {}
}

function clientOf<T>(...values: T[]): { client: Client; store: Map<number, T> } {
  const store = new Map(values.map((value, i) => [i + 1, value]));
  return { client: new Client(maps({ stores: { c: store } })), store };
}

test("a shared vector is copied before a write, and keeps its class", () => {
  const zero = new Vector(0);
  const own = new Vector(0);
  const { client, store } = clientOf({ v: zero }, { v: zero }, { v: own });
  client.scan();
  for (const id of ["1", "3"]) {
    assert.equal(client.apply({ op: "set", id, component: "c", old: { v: { x: 0 } }, value: { v: { x: 5 } } }), undefined);
  }
  assert.deepEqual([...store.values()], [{ v: new Vector(5) }, { v: new Vector(0) }, { v: new Vector(5) }]);
  assert.equal(store.get(3)?.v, own);
});

test("real values survive a removal and its undo", () => {
  const onHit = (): void => {};
  const value = { at: new Vector(NaN), bag: new Map([[1, new Vector(2)]]), seen: new Set(["a"]), onHit, $id: 1 };
  const { client, store } = clientOf(value);
  const [wire = null] = client.values("c") ?? [];
  assert.deepEqual(wire, {
    at: { x: { $number: "NaN" } },
    bag: { $map: [1, { x: 2 }] },
    seen: { $set: ["a"] },
    onHit: { $opaque: "function onHit #1" },
    $$id: 1,
  });
  client.apply({ op: "remove", id: "1", component: "c" });
  assert.equal(store.size, 0);
  client.apply({ op: "set", id: "1", component: "c", value: wire });
  assert.deepEqual(store.get(1), value);
});

test("a new component has the declared defaults, and the functions of its class", () => {
  class Poison {
    dose = 1;
    onTick = (): number => 7;
  }
  const c = new Map<number, Poison>([[1, new Poison()]]);
  const client = new Client(maps({ stores: { c, other: new Set([2]) } }), { defaults: { c: { dose: 1 } } });
  assert.deepEqual(client.scan().components?.[0]?.default, { dose: 1 });
  client.apply({ op: "set", id: "2", component: "c", value: { dose: 0, onTick: { $opaque: "" } } });
  assert.ok(c.get(2) instanceof Poison);
  assert.deepEqual([c.get(2)?.dose, c.get(2)?.onTick()], [0, 7]);
});

test("many structs of numbers are packed, unless one of them differs", () => {
  const { client, store } = clientOf<object>(...Array.from({ length: 100 }, (_, i) => ({ x: i, y: 0.5 })));
  const { fields, numbers = "" } = client.scan().components?.[0] ?? {};
  const bytes = Buffer.from(numbers, "base64");
  assert.deepEqual([fields, bytes.length, bytes.readDoubleLE(32), bytes.readDoubleLE(40)], [["x", "y"], 1600, 2, 0.5]);

  store.forEach((value, id) => Object.assign(value, { y: id === 100 ? NaN : 1 }));
  assert.deepEqual(client.values("c")?.slice(-2), [{ x: 98, y: 1 }, { x: 99, y: { $number: "NaN" } }]);
});

test("a struct of numbers may change its shape, and change back", () => {
  const point: Record<string, unknown> = { x: 1, y: 2 };
  const { client } = clientOf<object>(point);
  client.scan();
  for (const change of [{ x: 3 }, { y: "far" }, { y: 4 }, { z: 5 }, { x: 6 }]) {
    Object.assign(point, change);
    assert.deepEqual(client.values("c"), [point]);
    assert.equal(client.values("c"), undefined);
  }
});

test("a scan of some rows reports only those, and leaves the others for later", () => {
  const c = new Map([1, 2, 3, 4].map((id) => [id, { x: 0 }]));
  const names = new Map<unknown, string>();
  const client = new Client(maps({ stores: { c }, entities: () => [1, 2, 3, 4] }), { name: (id) => names.get(id) });
  client.scan();
  c.forEach((value) => value.x++);
  c.delete(2);
  names.set(4, "hero");

  const watch = { structure: true, all: false, components: [], rows: { components: ["c"], ids: ["1", "2", "9"] } };
  const [reply] = client.send({ type: "scan", watch });
  assert.equal(reply?.type, "scanned");
  assert.deepEqual(reply.changes.components, [{ name: "c", ids: ["1", "4"], values: [{ x: 1 }, { x: 1 }], removed: ["2"] }]);
  assert.deepEqual(client.scan().components, [{ name: "c", ids: ["3"], values: [{ x: 1 }], removed: [] }]);
});

test("a scan of some rows includes a new entity whose id is a name", () => {
  const c = new Map<string, { x: number }>([["1", { x: 0 }]]);
  const client = new Client(maps({ stores: { c } }));
  client.scan();
  c.set("2", { x: 2 }).set("player", { x: 3 });

  const watch = { structure: true, all: false, components: [], rows: { components: ["c"], ids: [] } };
  const [reply] = client.send({ type: "scan", watch });
  assert.equal(reply?.type, "scanned");
  assert.deepEqual(reply.changes.components, [{ name: "c", ids: ["player"], values: [{ x: 3 }], removed: [] }]);
});

test("cycles, built-in objects and getters that throw are opaque", () => {
  const cycle: { self?: object } = {};
  cycle.self = cycle;
  const broken = {
    get x(): number {
      throw new Error("disposed");
    },
  };
  assert.deepEqual(clientOf<object>(cycle, new Date(), broken).client.values("c"), [
    { self: { $opaque: "Object #1" } },
    { $opaque: "Date #2" },
    { $opaque: "unreadable: disposed" },
  ]);
});

test("an adapter's exception reaches the client and not the game", () => {
  const store = new Map([[1, 10]]);
  let isBroken = false;
  const stores = (): { c: typeof store } => (isBroken ? assert.fail("no world") : { c: store });
  const client = new Client(maps({ stores }));
  client.scan();
  client.send({ type: "run", watch: everything });
  isBroken = true;
  client.debug.system("hurt", () => store.set(1, 9));
  assert.deepEqual(client.send({ type: "hold" })[0], { type: "error", error: "no world" });
  client.hangUp();
  assert.equal(store.get(1), 9);
});

test("a new world is reported as a reset", () => {
  let stores = { c: new Map([[1, 1]]) };
  const client = new Client(maps({ stores: () => stores }));
  client.scan();
  assert.deepEqual(client.scan(), {});
  stores = { c: new Map([[1, 1]]) };
  const { reset, spawned } = client.scan();
  assert.deepEqual({ reset, spawned }, { reset: true, spawned: ["1"] });
});

test("the game reads a run-time component until its entity dies", () => {
  const { client, store } = clientOf(1, 2);
  client.scan();
  client.apply({ op: "define", component: "poison" }, { op: "set", id: "2", component: "poison", value: { dose: 3 } });
  assert.deepEqual(client.debug.get(2, "poison"), { dose: 3 });
  store.delete(2);
  client.scan();
  assert.equal(client.debug.get(2, "poison"), undefined);
});

test("bitECS 0.3 shows references and arrays, and refuses a number that would wrap", () => {
  const world = bitecs3.createWorld();
  const c = bitecs3.defineComponent({ to: bitecs3.Types.eid, small: bitecs3.Types.ui8, pair: [bitecs3.Types.f32, 2] });
  const id = bitecs3.addEntity(world);
  bitecs3.addComponent(world, c, id);
  const client = new Client(bitecs({ library: bitecs3, world, components: { c } }));
  const old = { to: { $entity: "0" }, small: 0, pair: [0, 0] };
  assert.deepEqual(client.values("c"), [old]);
  const set = { op: "set", id: String(id), component: "c", old } as const;
  assert.equal(client.apply({ ...set, value: { ...old, small: 300 } }), "300 does not fit in a Uint8Array");
  client.apply({ ...set, value: { ...old, pair: [1, 2] } });
  assert.deepEqual([...c.pair[id]!], [1, 2]);
});

test("a relation is a list of its targets", () => {
  const bitWorld = bitecs4.createWorld();
  const kootaWorld = createWorld();
  const games = [
    bitecs({ library: bitecs4, world: bitWorld, components: { likes: bitecs4.createRelation() } }),
    koota({ world: kootaWorld, traits: { likes: relation() } }),
  ];
  for (const adapter of games) {
    const [a = "", b = ""] = [adapter.spawn?.(), adapter.spawn?.()].map(String);
    const client = new Client(adapter);
    client.scan();
    assert.equal(client.apply({ op: "set", id: a, component: "likes", value: [{ $entity: b }] }), undefined);
    assert.deepEqual(client.values("likes"), [[{ $entity: b }]]);
  }
});

test("a miniplex entity that holds another is a reference, and queries see an edit", () => {
  const world = new World<{ target?: object }>();
  const hunters = world.with("target").connect();
  const prey = world.add({});
  world.add({ target: prey });
  const client = new Client(miniplex({ world }));
  assert.deepEqual(client.values("target"), [{ $entity: "1" }]);
  client.apply({ op: "set", id: "1", component: "target", value: { $entity: "2" } });
  assert.equal(prey.target, world.entities[1]);
  assert.equal(hunters.size, 2);
  assert.equal(world.id(world.add({})), 0, "looking has given out ids");
});
