// The 60 Hz game of BenchmarkLiveAgent. For each frame it prints the microseconds of processor
// time that the process has used outside the game's systems.

import { attach, maps } from "../src/index.js";

const position = new Map<number, { x: number; y: number }>();
const velocity = new Map<number, { x: number; y: number }>();
const health = new Map<number, { hp: number }>();
for (let id = 1; id <= Number(process.argv[2]); id++) {
  position.set(id, { x: id % 100, y: Math.floor(id / 100) });
  velocity.set(id, { x: 1 + (id % 7), y: 1 + (id % 3) });
  health.set(id, { hp: id % 100 });
}

const dt = 1 / 60;
const debug = attach("crowd", maps({ stores: { position, velocity, health } }));
let systemTime = 0;
let lastUsage = process.cpuUsage();

function processorTimeSince(start: NodeJS.CpuUsage): number {
  const { user, system } = process.cpuUsage(start);
  return user + system;
}

function move(): void {
  const start = process.cpuUsage();
  position.forEach((at, id) => {
    const speed = velocity.get(id)!;
    at.x = (at.x + speed.x * dt) % 100;
    at.y = (at.y + speed.y * dt) % 100;
  });
  systemTime += processorTimeSince(start);
}

setInterval(() => {
  debug.frame(dt);
  debug.system("move", move);
  process.stdout.write(`${Math.max(processorTimeSince(lastUsage) - systemTime, 0)}\n`);
  lastUsage = process.cpuUsage();
  systemTime = 0;
}, 1000 * dt);
