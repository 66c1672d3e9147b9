// Where the agent cannot leave a game undisturbed, it must say so.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { type TestContext, test } from "node:test";
import { type Peer, attach, maps } from "../src/index.js";
import type { Reply, RunRequest, Trigger } from "../src/protocol.js";
import { leaseSeconds } from "../src/session.js";
import { Client, everything } from "./client.js";
import { isolate } from "./ecsctl.js";

const run: RunRequest = { type: "run", watch: everything };
const step: RunRequest = { ...run, lockstep: true, replay: true };

/** A game with two systems, on a clock that the test moves. */
class Game {
  readonly health = new Map([[1, { hp: 10 }]]);
  readonly client: Client;
  runs = 0;

  constructor(private readonly t: TestContext) {
    t.mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"] });
    t.mock.method(performance, "now", () => Date.now());
    t.mock.method(console, "warn", () => {});
    t.mock.method(console, "error", () => {});
    this.client = new Client(maps({ stores: { health: this.health } }));
    t.after(() => this.client.hangUp());
    this.client.scan();
  }

  turn(): void {
    this.client.debug.frame(1);
    this.client.debug.system("hurt", () => this.health.get(1)!.hp--);
    this.client.debug.system("count", () => this.runs++);
  }

  async wait(milliseconds: number): Promise<void> {
    await Promise.resolve();
    this.t.mock.timers.tick(milliseconds);
    await Promise.resolve();
  }

  /** Returns the notices so far. */
  notices(): string {
    this.client.send({ type: "hold" });
    this.client.scan();
    return this.client.notices.join("\n");
  }
}

function hideTab(t: TestContext): void {
  Object.assign(globalThis, { document: { hidden: true } });
  t.after(() => Reflect.deleteProperty(globalThis, "document"));
}

function refusal(replies: Reply[]): string {
  const reply = replies.at(-1);
  assert.ok(reply?.type === "refused", JSON.stringify(replies));
  return reply.error;
}

test("a guard stops the game exactly where its comparisons hold", (t) => {
  const game = new Game(t);
  const hp = { component: "health", path: ["hp"] };
  const where: Trigger["where"] = [
    { left: hp, op: "<", right: { ...hp, old: true } },
    { left: { ...hp, id: "1" }, op: "<=", right: { value: 7 } },
  ];
  game.client.send({ ...run, lockstep: true, guard: [{ on: "change", ...hp, where }] });
  Array.from({ length: 5 }, () => game.turn());
  assert.deepEqual([game.health.get(1)?.hp, game.runs], [7, 2]);
});

test("a loop of turns loses none to a breakpoint, and the user hears that systems ran late", async (t) => {
  const game = new Game(t);
  game.client.send({ ...run, lockstep: true });
  Array.from({ length: 10 }, () => game.turn());
  await game.wait(1000);
  Array.from({ length: 30 }, () => game.client.send({ type: "continue" }));
  assert.equal(game.runs, 10);
  assert.match(game.notices(), /count had to wait .* ran after the unmarked code/);
});

test("the user hears of the frames that a pause skipped", async (t) => {
  const game = new Game(t);
  game.client.send({ type: "hold", paused: true });
  for (let i = 0; i < 7; i++) {
    game.turn();
    await game.wait(1);
  }
  game.client.send(run);
  assert.equal(game.runs, 4);
  assert.match(game.notices(), /skipped 3 frames while it was paused/);
});

test("a step waits for a slow game's frame, and says so when it repeats one", async (t) => {
  const game = new Game(t);
  game.client.send(run);
  game.turn();
  await game.wait(0);
  game.client.send(step);
  await game.wait(1500);
  assert.equal(game.health.get(1)?.hp, 9);
  await game.wait(600);
  assert.equal(game.health.get(1)?.hp, 8);
  assert.match(game.notices(), /repeats the game's last frame/);
});

test("a hidden tab promises steps only if it has a frame to repeat", async (t) => {
  hideTab(t);
  const game = new Game(t);
  assert.match(refusal(game.client.send(step)), /no frame since/);
  assert.match(refusal(game.client.send({ ...step, system: "hurt" })), /has not called hurt/);
  assert.match(game.notices(), /hidden.*show it once before you step/);

  game.client.send(run);
  game.turn();
  await game.wait(0);
  game.client.send(step);
  assert.equal(game.health.get(1)?.hp, 8);
});

test("a silent ecsctl loses a game that it holds, but not one that is paused", async (t) => {
  const game = new Game(t);
  game.client.send({ type: "hold", paused: true });
  game.turn();
  await game.wait(3000 * leaseSeconds);
  assert.equal(game.runs, 0);

  game.client.send({ ...run, lockstep: true });
  for (let i = 0; i < 2 * leaseSeconds; i++) {
    game.client.send({ type: "ping" });
    await game.wait(1000);
  }
  assert.equal(game.runs, 0);
  await game.wait(1000 * leaseSeconds);
  assert.deepEqual([game.runs, game.client.isClosed], [1, true]);
});

test("always runs during a pause, and its changes belong to no system", (t) => {
  const game = new Game(t);
  game.client.debug.always("draw", () => game.client.debug.system("inner", () => game.health.set(1, { hp: 3 })));
  const { components, systems } = game.client.scan();
  assert.deepEqual([components?.[0]?.values, systems], [[{ hp: 3 }], undefined]);
});

test("a system's exception reaches the game, or the user if the system was queued", (t) => {
  const game = new Game(t);
  game.client.debug.system("early", () => assert.fail("a queued bug"));
  game.client.send(run);
  assert.throws(() => game.client.debug.system("crash", () => assert.fail("a bug")), /a bug/);
  assert.match(game.notices(), /the system early threw: a queued bug/);
});

test("a connection that throws ends the session, and the game runs on", async (t) => {
  t.mock.method(console, "warn", () => {});
  let agent!: Peer;
  const debug = attach("broken", maps({ stores: {} }), {
    transport(_name, accept) {
      agent = accept({ send: () => assert.fail("the socket is gone"), close() {} });
      return () => {};
    },
  });
  agent.send('{"type":"open","protocol":1}');
  let runs = 0;
  for (let i = 0; i < 2; i++) {
    debug.frame(1);
    debug.system("count", () => runs++);
  }
  await Promise.resolve();
  assert.equal(runs, 2);
});

test("a Node game that has finished exits, although a client is connected", { timeout: 60_000 }, async (t) => {
  const folder = isolate();
  t.after(() => rmSync(folder, { recursive: true }));
  const game = spawn(process.execPath, [
    "--input-type=module",
    "--eval",
    `import { attach, maps } from ${JSON.stringify(new URL("../src/index.js", import.meta.url))};
    attach("short", maps({ stores: {} }));
    console.log("listening");
    process.stdin.resume();`,
  ]);
  t.after(() => game.kill());
  await once(game.stdout, "data");
  const socket = connect(`${folder}/s/${readdirSync(`${folder}/s`)[0]}`);
  socket.write('{"type":"info"}\n');
  await once(socket, "data");
  game.stdin.end();
  assert.deepEqual(await once(game, "exit"), [0, null]);
});
