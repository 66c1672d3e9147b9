// Seeded property tests. Each compares a game under ecsctl with the same game, given the same frames, alone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Debug, maps } from "../src/index.js";
import type { GameEvent, Position, Reply, Trigger, Wire } from "../src/protocol.js";
import { Client, everything } from "./client.js";

const seeds = Array.from({ length: 100 }, (_, i) => i + 1);
const framesPerGame = 60;

/** Returns a seeded generator of whole numbers below a limit. */
function generator(seed: number): (limit: number) => number {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % limit;
  };
}

type Marks = Pick<Debug, "frame" | "system">;
const noAgent: Marks = { frame() {}, system: (_name, run) => run() };

/** A game whose result depends on the order of its systems, on each frame's input, and on its random numbers. */
class Game {
  readonly stores = { values: new Map<number, { n: number }>(), state: new Map([[100, { random: 0, sum: 0 }]]) };
  private readonly state = this.stores.state.get(100)!;
  /** The key that is down, which only unmarked code writes. */
  private key = 0;

  constructor(seed: number) {
    this.state.random = seed;
  }

  private random(limit: number): number {
    this.state.random = generator(this.state.random)(1 << 24);
    return this.state.random % limit;
  }

  frame(marks: Marks, input: number): void {
    const { values } = this.stores;
    marks.frame(input);
    marks.system("spawn", () => values.set(this.random(20), { n: input }));
    if (input % 3 > 0) {
      marks.system("mix", () => values.forEach((value) => (value.n = (value.n * 31 + this.random(100) + this.key) % 9973)));
    }
    marks.system("cull", () => values.forEach(({ n }, id) => n % 7 === 0 && values.delete(id)));
    marks.system("sum", () => values.forEach(({ n }) => (this.state.sum = (this.state.sum * 3 + n + input) % 1000003)));
  }

  /** Runs a frame between unmarked code that feeds its systems, and unmarked code that depends on them. */
  frameWithUnmarkedCode(marks: Marks, input: number): void {
    this.key = input;
    this.frame(marks, input);
    this.key = 0;
    this.state.sum += this.stores.values.size;
  }
}

function eventsOf(replies: Reply[]): GameEvent[] {
  return replies.flatMap((reply) => (reply.type === "events" ? reply.events : []));
}

test("pausing and stepping never change what the game computes", async () => {
  for (const seed of seeds) {
    const random = generator(seed);
    const game = new Game(seed);
    const alone = new Game(seed);
    const client = new Client(maps({ stores: game.stores }));
    let ticks = 0;
    const count = (replies: Reply[]): void => void (ticks += eventsOf(replies).filter((event) => event.endsTick).length);
    for (let input = 1; input <= framesPerGame; input++) {
      game.frame(client.debug, input);
      alone.frame(noAgent, input);
      await Promise.resolve();
      // A pause skips frames once four are waiting, so the user keeps up with the game.
      for (let moves = random(3); moves > 0 || input - ticks >= 4; moves--) {
        count(client.send({ type: "hold", paused: random(2) === 0 }));
        client.scan();
        const isStep = random(3) > 0;
        count(client.send({ type: "run", watch: everything, lockstep: isStep || random(2) === 0, replay: isStep }));
        Array.from({ length: random(6) }, () => count(client.send({ type: "continue" })));
      }
    }
    client.hangUp();
    assert.deepEqual(game.stores, alone.stores, `seed ${seed}`);
  }
});

test("reading, and a breakpoint that never fires, leave even unmarked code in order", async () => {
  const n = { component: "values", path: ["n"] };
  const guard: Trigger[] = [{ on: "change", ...n, where: [{ left: n, op: "<", right: { value: 0 } }] }];
  const watch = { structure: true, all: false, components: ["values"] };
  for (const seed of seeds) {
    const random = generator(seed);
    const game = new Game(seed);
    const alone = new Game(seed);
    const client = new Client(maps({ stores: game.stores }));

    // The mirror checks that changes arrive in order: an entity is spawned before its rows come.
    const mirror = new Map<string, Map<string, Wire>>();
    const apply = (replies: Reply[]): void => {
      const scanned = replies.flatMap((reply) => (reply.type === "scanned" ? [reply] : []));
      for (const { changes } of [...eventsOf(replies), ...scanned]) {
        changes.despawned?.forEach((id) => assert.ok(mirror.delete(id)));
        changes.spawned?.forEach((id) => mirror.set(id, new Map()));
        changes.components?.forEach(({ name, ids, values }) => ids.forEach((id, i) => mirror.get(id)!.set(name, values[i]!)));
      }
    };
    apply(client.send({ type: "scan", watch: everything }));
    apply(client.send({ type: "run", watch, lockstep: true, guard }));

    for (let input = 1; input <= framesPerGame; ) {
      const isReading = random(2) === 0;
      if (isReading) {
        apply(client.send({ type: "hold", loose: true }));
      }
      // The game runs up to ten turns without returning to the event loop.
      for (let turns = 1 + random(10); turns > 0; turns--, input++) {
        game.frameWithUnmarkedCode(client.debug, input);
        alone.frameWithUnmarkedCode(noAgent, input);
      }
      await Promise.resolve();
      assert.deepEqual(game.stores, alone.stores, `seed ${seed}`);
      if (isReading) {
        apply(client.send({ type: "scan", watch: { structure: true, all: false, components: ["values", "state"] } }));
        apply(client.send({ type: "run", watch, lockstep: true, guard }));
      }
    }
    apply(client.send({ type: "hold" }));
    game.stores.values.forEach((value, id) => assert.deepEqual(mirror.get(String(id))?.get("values"), value, `seed ${seed}`));
    assert.deepEqual(client.notices, []);
    client.hangUp();
  }
});

test("going back into a tick and stepping again computes the same", async () => {
  for (const seed of seeds) {
    const random = generator(seed);
    const game = new Game(seed);
    const alone = new Game(seed);
    const client = new Client(maps({ stores: game.stores }));
    const step = (from?: Position): GameEvent => {
      const events = eventsOf(client.send({ type: "run", watch: { ...everything, structure: false }, lockstep: true, replay: true, from }));
      client.send({ type: "hold" });
      return events.at(-1)!;
    };
    for (let input = 1; input <= framesPerGame; input++) {
      game.frame(client.debug, input);
      alone.frame(noAgent, input);
      await Promise.resolve();
      for (let event = step(); event.endsTick !== true; ) {
        const after = event.system;
        const before = structuredClone(game.stores);
        event = step();
        if (random(3) === 0) {
          game.stores.values.clear();
          before.values.forEach((value, id) => game.stores.values.set(id, value));
          Object.assign(game.stores.state.get(100)!, before.state.get(100));
          event = step({ ticksBack: event.endsTick === true ? 1 : 0, after });
        }
      }
    }
    client.hangUp();
    assert.deepEqual(game.stores, alone.stores, `seed ${seed}`);
  }
});
