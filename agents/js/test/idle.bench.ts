// Measures what marking a system costs while no client is attached.

import { attach, maps } from "../src/index.js";

const calls = 200_000_000;
const debug = attach("idle", maps({ stores: {} }), { transport: () => () => {} });
let count = 0;

function system(): void {
  count = (count + 1) | 0;
}

function plain(): void {
  for (let i = 0; i < calls; i++) {
    system();
  }
}

function marked(): void {
  for (let i = 0; i < calls; i++) {
    debug.system("count", system);
  }
}

for (const loop of [plain, marked, plain, marked]) {
  const start = process.cpuUsage();
  loop();
  console.log(`${loop.name}: ${((process.cpuUsage(start).user * 1000) / calls).toFixed(2)} ns a call`);
}
