// The 60 Hz game of BenchmarkLiveAgent. Its arguments are a number of entities and an adapter. For each
// frame it prints the microseconds of processor time that the process has used outside the game's systems.

import * as library from "bitecs-0.4";
import { createWorld, trait } from "koota";
import { World } from "miniplex";
import { type Adapter, attach, bitecs, koota, maps, miniplex } from "../src/index.js";

interface Point {
  x: number;
  y: number;
}

interface Crowd {
  adapter: Adapter;
  move: () => void;
}

const dt = 1 / 60;
const starts = Array.from({ length: Number(process.argv[2]) }, (_, i) => ({
  // Entities that all started on whole numbers would move on the map in the same few ticks.
  position: { x: ((i + 1) % 100) + ((i * 0.618) % 1), y: Math.floor((i + 1) / 100) },
  velocity: { x: 1 + ((i + 1) % 7), y: 1 + ((i + 1) % 3) },
  health: { hp: (i + 1) % 100 },
}));

function advance(at: Point, speed: Point): void {
  at.x = (at.x + speed.x * dt) % 100;
  at.y = (at.y + speed.y * dt) % 100;
}

function mapsCrowd(): Crowd {
  const position = new Map(starts.map((start, i) => [i + 1, start.position]));
  const velocity = new Map(starts.map((start, i) => [i + 1, start.velocity]));
  const health = new Map(starts.map((start, i) => [i + 1, start.health]));
  return {
    adapter: maps({ stores: { position, velocity, health } }),
    move: () => position.forEach((at, id) => advance(at, velocity.get(id)!)),
  };
}

function miniplexCrowd(): Crowd {
  const world = new World(starts);
  return {
    adapter: miniplex({ world }),
    move: () => world.entities.forEach(({ position, velocity }) => advance(position, velocity)),
  };
}

function kootaCrowd(): Crowd {
  const world = createWorld();
  const traits = { position: trait({ x: 0, y: 0 }), velocity: trait({ x: 0, y: 0 }), health: trait({ hp: 0 }) };
  for (const { position, velocity, health } of starts) {
    world.spawn(traits.position(position), traits.velocity(velocity), traits.health(health));
  }
  return {
    adapter: koota({ world, traits }),
    move: () => world.query(traits.position, traits.velocity).updateEach(([at, speed]) => advance(at, speed)),
  };
}

function bitecsCrowd(): Crowd {
  const world = library.createWorld();
  const column = (): Float32Array => new Float32Array(starts.length + 1);
  const position = { x: column(), y: column() };
  const velocity = { x: column(), y: column() };
  const health = { hp: column() };
  for (const start of starts) {
    const id = library.addEntity(world, position, velocity, health);
    position.x[id] = start.position.x;
    position.y[id] = start.position.y;
    velocity.x[id] = start.velocity.x;
    velocity.y[id] = start.velocity.y;
    health.hp[id] = start.health.hp;
  }
  return {
    adapter: bitecs({ library, world, components: { position, velocity, health } }),
    move() {
      for (const id of library.query(world, [position, velocity])) {
        position.x[id] = (position.x[id]! + velocity.x[id]! * dt) % 100;
        position.y[id] = (position.y[id]! + velocity.y[id]! * dt) % 100;
      }
    },
  };
}

const crowds: Record<string, () => Crowd> = { maps: mapsCrowd, miniplex: miniplexCrowd, koota: kootaCrowd, bitecs: bitecsCrowd };
const crowd = crowds[process.argv[3] ?? "maps"]!();
const debug = attach("crowd", crowd.adapter);
let systemTime = 0;
let lastUsage = process.cpuUsage();

function processorTimeSince(start: NodeJS.CpuUsage): number {
  const { user, system } = process.cpuUsage(start);
  return user + system;
}

function move(): void {
  const start = process.cpuUsage();
  crowd.move();
  systemTime += processorTimeSince(start);
}

setInterval(() => {
  debug.frame(dt);
  debug.system("move", move);
  process.stdout.write(`${Math.max(processorTimeSince(lastUsage) - systemTime, 0)}\n`);
  lastUsage = process.cpuUsage();
  systemTime = 0;
}, 1000 * dt);
