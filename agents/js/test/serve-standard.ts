// Serves standard games to the Go tests. Each line of input is "NAME ADAPTER", and starts a new game
// in place of the last one. The process answers each with a line, and ends with its input.

import { createInterface } from "node:readline";
import { type Debug, attach } from "../src/index.js";
import { standardGames } from "./standard-games.js";

let previous: Debug | undefined;
let loop: NodeJS.Timeout | undefined;

for await (const line of createInterface({ input: process.stdin })) {
  const [name = "", adapterName = ""] = line.split(" ");
  previous?.close();
  const game = standardGames[adapterName]!();
  const debug = attach(name, game.adapter, { name: (id) => game.names.get(id) });
  previous = debug;
  debug.action("heal", (times: number) => {
    Array.from({ length: times }, game.heal);
    return { times };
  });
  clearInterval(loop);
  loop = setInterval(() => {
    debug.frame(0.002);
    debug.system("move", game.move);
    debug.system("heal", game.heal);
  }, 2);
  console.log("listening");
}
process.exit();
