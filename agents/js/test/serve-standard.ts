// Serves standard games to the Go tests. Each line of input is "NAME ADAPTER", and starts a new game
// in place of the last one. A third word, "idle", makes a game that runs only the frames that its
// action asks for. The line "late" asks for lateFrames. The process answers each line with a line,
// and ends with its input.

import { createInterface } from "node:readline";
import { type Debug, attach } from "../src/index.js";
import { standardGames } from "./standard-games.js";

let previous: Debug | undefined;
let loop: NodeJS.Timeout | undefined;
/** The number of frames whose last system had not run when the frame ended. */
let lateFrames = 0;

for await (const line of createInterface({ input: process.stdin })) {
  if (line === "late") {
    console.log(lateFrames);
    continue;
  }
  const [name = "", adapterName = "", pace] = line.split(" ");
  previous?.close();
  let game = standardGames[adapterName]!();
  const adapter = new Proxy(game.adapter, { get: (_first, key): unknown => Reflect.get(game.adapter, key) });
  const debug = attach(name, adapter, { name: (id) => game.names.get(id) });
  previous = debug;
  debug.action("heal", (times: number) => {
    Array.from({ length: times }, game.heal);
    return { times };
  });
  clearInterval(loop);
  const frame = (): void => {
    let hasHealed = false;
    debug.frame(0.002);
    debug.system("move", game.move);
    debug.system("heal", () => {
      game.heal();
      hasHealed = true;
    });
    lateFrames += hasHealed ? 0 : 1;
  };
  Object.entries(game.actions ?? {}).forEach(([actionName, action]) => debug.action(actionName, action));
  debug.action("frame", () => void setImmediate(frame));
  debug.action("replaceWorld", () => {
    game = standardGames[adapterName]!();
  });
  loop = pace === "idle" ? undefined : setInterval(frame, 2);
  console.log("listening");
}
process.exit();
