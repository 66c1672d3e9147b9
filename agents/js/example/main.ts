import { attach, maps } from "../src/index.js"; // A game imports "ecsctl".
import { hunt, reap, regenerate, walk } from "./systems.js";
import { type Point, World, walls } from "./world.js";

const steps: Partial<Record<string, Point>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  " ": { x: 0, y: 0 },
};

let world = new World();

const adapter = maps<number>({
  stores: () => world.stores,
  spawn: () => world.spawn(),
  despawn: (id) => world.despawn(id),
});
const debug = attach("dungeon", adapter, {
  name: (id) => (id === world.player ? "player" : undefined),
  types: { hunts: { prey: "entity" }, health: { hp: "int", max: "int" } },
});
debug.action("spawnOrc", (x: number, y: number) => world.spawnOrc(x, y));

addEventListener("keydown", (event) => {
  const step = steps[event.key];
  if (event.key === "r") {
    world = new World();
  } else if (step !== undefined) {
    debug.frame(1);
    debug.system("walk", () => walk(world, world.player, step));
    debug.system("hunt", () => hunt(world));
    debug.system("reap", () => reap(world));
    debug.system("regenerate", () => regenerate(world));
  }
});

function draw(): void {
  const { position, glyph, health } = world.stores;
  const cells = walls.map((row) => [...row]);
  for (const [id, { x, y }] of position) {
    cells[y]?.splice(x, 1, glyph.get(id) ?? "?");
  }
  const hp = health.get(world.player)?.hp;
  document.getElementById("map")!.textContent = cells.map((row) => row.join("")).join("\n");
  document.getElementById("status")!.textContent = hp === undefined ? "You have died. Press r." : `HP ${hp}`;
  requestAnimationFrame(draw);
}

draw();
