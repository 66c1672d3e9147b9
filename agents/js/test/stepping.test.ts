import assert from "node:assert/strict";
import { test } from "node:test";
import { type Debug, maps } from "../src/index.js";
import { Client, everything } from "./client.js";

/** Returns a seeded generator of whole numbers below a limit. */
function generator(seed: number): (limit: number) => number {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % limit;
  };
}

/** A game whose result depends on the order of its systems, on each frame's input, and on its random numbers. */
class Game {
  readonly values = new Map<number, { n: number }>();
  /** The frames that the game has begun to compute. */
  readonly frames: number[] = [];
  private readonly random: (limit: number) => number;

  constructor(seed: number) {
    this.random = generator(seed);
  }

  frame(debug: Pick<Debug, "frame" | "system">, input: number): void {
    debug.frame(input);
    debug.system("begin", () => this.frames.push(input));
    debug.system("spawn", () => this.values.set(this.random(20), { n: input }));
    for (let i = 0; i < input % 3; i++) {
      debug.system("mix", () => this.values.forEach((value) => (value.n = (value.n * 31 + this.random(100) + i) % 9973)));
    }
    debug.system("cull", () => this.values.forEach(({ n }, id) => n % 7 === 0 && this.values.delete(id)));
  }
}

test("stepping never changes what the game computes", async () => {
  for (let seed = 1; seed <= 100; seed++) {
    const random = generator(seed);
    const game = new Game(seed);
    const client = new Client(maps({ stores: { values: game.values } }));
    for (let input = 1; input <= 60; input++) {
      game.frame(client.debug, input);
      await Promise.resolve();
      for (let moves = random(3); moves > 0; moves--) {
        client.send({ type: "hold" });
        if (random(2) === 0) {
          client.scan();
        }
        if (random(4) > 0) {
          client.send({ type: "run", watch: everything, lockstep: random(3) > 0 });
          Array.from({ length: random(6) }, () => client.send({ type: "continue" }));
        }
      }
    }
    client.hangUp();

    // A pause drops whole frames, so the game must equal an unobserved one that was given the others.
    const unobserved = new Game(seed);
    game.frames.forEach((input) => unobserved.frame({ frame() {}, system: (_name, run) => run() }, input));
    assert.ok(game.frames.length > 20, `seed ${seed} ran only ${game.frames.length} frames`);
    assert.deepEqual(game.frames, game.frames.toSorted((a, b) => a - b));
    assert.deepEqual([...game.values], [...unobserved.values], `seed ${seed}`);
  }
});

test("a system's own exception reaches the game", () => {
  const client = new Client(maps({ stores: {} }));
  client.send({ type: "run", watch: everything });
  assert.throws(() => client.debug.system("crash", () => assert.fail("a bug")), /a bug/);
});
