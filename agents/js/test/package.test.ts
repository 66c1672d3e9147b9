import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "vite";
import * as agent from "../src/index.js";
import * as inert from "../src/inert.js";
import { isolate } from "./ecsctl.js";

const game = `import { attach, maps } from "ecsctl";
const debug = attach("fresh", maps({ stores: {} }));
debug.systems({ first: (word) => console.log("first", word), second: (word) => console.log("second", word) }, "ran");
`;

test("the archive works in a fresh project, and leaves no agent in a production build", async (t) => {
  const folder = isolate();
  t.after(() => rmSync(folder, { recursive: true }));
  const run = (command: string, ...args: string[]): string => execFileSync(command, args, { cwd: folder, encoding: "utf8" });
  const archive = run("npm", "pack", "--silent", "--ignore-scripts", fileURLToPath(new URL("../..", import.meta.url))).trim();
  writeFileSync(join(folder, "package.json"), '{"type":"module"}');
  writeFileSync(join(folder, "game.js"), game);
  run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${archive}`);

  // Older bundlers read `main` and `types`, and not `exports`.
  const installed = join(folder, "node_modules/ecsctl");
  const { main, types } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8")) as { main: string; types: string };
  assert.ok(existsSync(join(installed, main)) && existsSync(join(installed, types)));

  assert.equal(run("node", "game.js"), "first ran\nsecond ran\n");
  assert.equal(run("node", "--conditions=production", "game.js"), "first ran\nsecond ran\n");
  const bundle = await build({ root: folder, logLevel: "error", build: { write: false, lib: { entry: "game.js", formats: ["es"] } } });
  assert.match(JSON.stringify(bundle), /second/);
  assert.doesNotMatch(JSON.stringify(bundle), /another ecsctl is attached/);
});

test("the stub exports what the agent does", () => {
  assert.deepEqual(Object.keys(inert), Object.keys(agent));
});
