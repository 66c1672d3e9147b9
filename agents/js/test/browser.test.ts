import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { EventEmitter } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { build, createServer } from "vite";
import { hotEvent } from "../src/hot.js";
import plugin, { isLocalPage } from "../src/vite.js";
import { Ecsctl, binary, isolate, until } from "./ecsctl.js";

const example = fileURLToPath(new URL("../../example", import.meta.url));
const skip = binary === undefined && "it needs Chromium, and the ecsctl binary in ECSCTL_TEST_BINARY";

test("a journey through the example game in Chromium", { skip }, async (t) => {
  const folder = isolate();
  const server = await createServer({ root: example, logLevel: "error", server: { host: "127.0.0.1" } });
  await server.listen();
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  t.after(async () => {
    await browser.close();
    await server.close();
    rmSync(folder, { recursive: true });
  });
  const page = await browser.newPage();
  const shows = (text: string): Promise<void> => page.getByText(text, { exact: true }).waitFor();
  await page.goto(server.resolvedUrls!.local[0]!);
  await until(() => readdirSync(folder, { recursive: true }).length > 1, () => "the page has no socket");

  // The game is waiting for a key, and answers all the same.
  assert.match(execFileSync(binary!, ["ps"], { encoding: "utf8" }), /dungeon/);
  const ecsctl = new Ecsctl("repl", "dungeon");
  t.after(() => ecsctl.process.kill());
  assert.match(await ecsctl.run("select hunts.prey"), /@player/);
  assert.match(await ecsctl.run("step"), /play a turn/);
  await ecsctl.run("resume; set @player.health.hp = 12");
  await shows("HP 12");

  await ecsctl.run("call spawnOrc(3, 3); break on @player.health.hp where new < old");
  await page.keyboard.press("Space");
  assert.match(await ecsctl.run("wait 20s"), /hunt/);
  await shows("HP 10");
  assert.match(await ecsctl.run("why @player.health.hp"), /hunt/);
  await ecsctl.run("back");
  await shows("HP 12");
  assert.match(await ecsctl.run("step"), /hunt/);
  await shows("HP 10");

  // No key is pressed, so the second tick repeats the last turn.
  assert.match(await ecsctl.run("disable hunt; tick 2; enable hunt"), /repeats the game's last frame/);
  await shows("HP 12");

  await ecsctl.run("resume");
  await page.reload();
  await shows("HP 20");
  await ecsctl.run("assert count(hunts) == 2; call spawnOrc(3, 3)");
  await page.keyboard.press("Space");
  assert.match(await ecsctl.run("wait 20s"), /hunt/);
  await shows("HP 18");

  // A killed ecsctl frees the game, which finishes its turn.
  ecsctl.process.kill("SIGKILL");
  await shows("HP 19");

  await t.test("the page can dial ecsctl instead", async () => {
    const relay = { port: 17878, token: "a-token-for-this-test" };
    process.env.ECSCTL_TOKEN = relay.token;
    const listening = new Ecsctl("repl", `listen:${relay.port}`);
    t.after(() => listening.process.kill());
    const source = fileURLToPath(new URL("../../src/index.ts", import.meta.url));
    await page.evaluate(`import(${JSON.stringify("/@fs" + source)}).then(({ attach, maps }) => {
      attach("direct", maps({ stores: { gold: new Map([[1, 4321]]) } }), { relay: ${JSON.stringify(relay)} });
    })`);
    assert.match(await listening.run("@1.gold"), /4321/);
  });
});

test("a production build has no relay", async () => {
  const output = JSON.stringify(await build({ root: example, logLevel: "error", build: { write: false } }));
  assert.match(output, /You have died/);
  assert.doesNotMatch(output, /@ecsctl\/channel|__ecsctlHot ?=/);
});

test("the plugin gives no socket to a page from another origin", (t) => {
  const folder = isolate();
  t.after(() => rmSync(folder, { recursive: true }));
  const channel = new EventEmitter();
  plugin().configureServer({ ws: channel });
  for (const [game, origin] of [["foreign", "http://game.example"], ["local", "http://localhost:5173"]]) {
    const socket = new EventEmitter();
    t.after(() => socket.emit("close"));
    channel.emit("connection", socket, { socket: { remoteAddress: "127.0.0.1" }, headers: { origin } });
    channel.emit(hotEvent, { kind: "listen", game }, { socket, send() {} });
  }
  assert.deepEqual(readdirSync(`${folder}/s`).map((file) => file.split(".")[0]), ["local"]);
});

test("the plugin relays only for a local page", () => {
  const accepts = (remoteAddress: string, origin?: string): boolean => isLocalPage({ socket: { remoteAddress }, headers: { origin } });
  assert.ok(accepts("::1", "http://localhost:5173"));
  assert.ok(!accepts("192.0.2.1", "http://localhost:5173"));
  assert.ok(!accepts("127.0.0.1", "http://localhost.example"));
  assert.ok(!accepts("127.0.0.1"));
});
