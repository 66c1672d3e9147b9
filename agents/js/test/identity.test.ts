// Edits and undos must leave the game with its own objects.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { maps } from "../src/index.js";
import type { Wire } from "../src/protocol.js";
import { Client } from "./client.js";

class Item {
  readonly #secret = "kept";
  constructor(public name: string) {}
  reveal(): string {
    return this.#secret;
  }
}
class Sword extends Item {}
class Potion extends Item {}

/** The component c of the entity 1, as ecsctl would edit it. */
class Row<T> {
  readonly store: Map<number, T>;
  readonly client: Client;
  wire: Wire = null;

  constructor(value: T, ...others: T[]) {
    this.store = new Map([value, ...others].map((each, i) => [i + 1, each]));
    this.client = new Client(maps({ stores: { c: this.store }, spawn: () => 99 }));
    this.scan();
  }

  get value(): T {
    return this.store.get(1)!;
  }

  scan(): Wire {
    this.wire = this.client.values("c")?.[0] ?? this.wire;
    return this.wire;
  }

  set(value: Wire, restores = false): void {
    assert.equal(this.client.apply({ op: "set", id: "1", component: "c", old: this.wire, value, restores }), undefined);
    assert.deepEqual(this.scan(), value);
  }

  /** Lets the game change the row, and then goes back. */
  changeAndGoBack(change: (value: T) => unknown): void {
    const before = this.wire;
    change(this.value);
    this.scan();
    this.set(before, true);
  }
}

function assertSameItems(actual: Iterable<unknown>, expected: unknown[]): void {
  assert.deepEqual([...actual].map((item) => expected.indexOf(item)), [...expected.keys()]);
}

test("the items of an array or a Set stay the same objects, wherever they move", () => {
  for (const collect of [(items: Item[]) => items, (items: Item[]) => new Set(items)]) {
    const [sword, potion] = [new Sword("sword"), new Potion("potion")];
    const bag = collect([sword, potion]);
    const row = new Row({ bag });
    const wire = (...names: string[]): Wire => {
      const items = names.map((name) => ({ name }));
      return { bag: bag instanceof Set ? { $set: items } : items };
    };
    row.set(wire("potion", "sword"));
    assertSameItems(bag, [potion, sword]);
    row.set(wire("potion", "axe"));
    assertSameItems(bag, [potion, sword]);
    row.set(wire("axe"));
    assertSameItems(bag, [sword]);
    row.set(wire("potion", "axe"), true);
    assertSameItems(bag, [potion, sword]);
    assert.equal(potion.reveal(), "kept");
  }
});

test("a Map keeps its keys and its values", () => {
  const [sword, potion] = [new Sword("sword"), new Potion("potion")];
  const stock = { count: 1 };
  const row = new Row(new Map<Item, object>([[sword, stock], [potion, { count: 2 }]]));
  row.set({ $map: [{ name: "sword" }, { count: 5 }] });
  assert.equal(row.value.get(sword), stock);
  assert.equal(stock.count, 5);
  row.changeAndGoBack((map) => map.clear());
  assert.equal(row.value.get(sword), stock);
});

test("a new item takes the class that has its fields", () => {
  class Shield {
    armour = 1;
  }
  const row = new Row<object[]>([new Sword("sword")], [new Shield()]);
  row.set([{ armour: 3 }, { name: "sword" }]);
  assert.deepEqual(row.value.map((item) => item.constructor), [Shield, Sword]);
});

test("going back restores the object that the game replaced, and leaves its constants alone", () => {
  const idle = { speed: 0 };
  const running = { speed: 5 };
  const row = new Row({ state: idle });
  row.changeAndGoBack((value) => (value.state = running));
  assert.equal(row.value.state, idle);
  assert.equal(running.speed, 5);

  const whole = new Row(idle);
  whole.changeAndGoBack(() => whole.store.set(1, running));
  assert.equal(whole.value, idle);
  assert.equal(running.speed, 5);
});

test("going back restores the class of an object that has changed since it was replaced", () => {
  class Stunned {
    turns = 2;
  }
  const stunned = new Stunned();
  const row = new Row<{ state: object }>({ state: stunned });
  row.changeAndGoBack((value) => {
    stunned.turns = 0;
    value.state = new Sword("sword");
  });
  assert.equal(row.value.state, stunned);
  assert.equal(stunned.turns, 2);
});

test("a despawned entity comes back with its own objects", () => {
  const sword = new Sword("sword");
  const { client, store, wire } = new Row(sword, new Potion("potion"));
  client.apply({ op: "despawn", id: "1" });
  client.apply({ op: "spawn", id: "ecsctl:1" }, { op: "set", id: "ecsctl:1", component: "c", value: wire, restores: true });
  assert.equal(store.get(99), sword);
});

test("a vector in two fields is copied by an edit, and is shared again after its undo", () => {
  const start = { x: 0 };
  const row = new Row({ at: start, home: start });
  row.set({ at: { x: 5 }, home: { x: 0 } });
  assert.deepEqual(row.value, { at: { x: 5 }, home: { x: 0 } });
  row.set({ at: { x: 0 }, home: { x: 0 } }, true);
  assert.equal(row.value.at, row.value.home);
});

test("going back keeps a shared vector shared", () => {
  const start = { x: 0 };
  const row = new Row({ at: start, home: start });
  row.changeAndGoBack(() => start.x++);
  assert.ok(row.value.at === start && row.value.home === start);
});

test("a vector that an opaque object holds too is edited in place", () => {
  const at = { x: 0 };
  const row = new Row({ at, mesh: Object.assign(new Date(0), { at }) });
  row.set({ at: { x: 5 }, mesh: { $opaque: "Date #1" } });
  assert.equal(at.x, 5);
});

test("an undo puts back bigints, symbols, and a function that only the row held", async () => {
  const kind = Symbol("kind");
  const row = new Row<{ seed?: bigint; kind?: symbol; onHit?: () => number }>({ seed: -(2n ** 70n), kind, onHit: () => 7 });
  const before = row.wire;
  row.set({});
  setFlagsFromString("--expose-gc");
  await setImmediate();
  (runInNewContext("gc") as () => void)();
  row.set(before, true);
  assert.deepEqual([row.value.seed, row.value.kind, row.value.onHit?.()], [-(2n ** 70n), kind, 7]);
});
