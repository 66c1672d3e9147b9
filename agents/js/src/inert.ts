// What a bundler gives a production build in place of index.ts. It runs the systems, and has no agent.

import type { Debug } from "./agent.js";

function nothing(): undefined {
  return undefined;
}

function runNow(_name: string, run: () => unknown): void {
  run();
}

export function attach(): Debug {
  return {
    frame: nothing,
    system: runNow,
    systems: (systems, ...args) => Object.values(systems).forEach((run) => run(...args)),
    always: runNow,
    get: nothing,
    action: nothing,
    close: nothing,
  };
}

export { nothing as bitecs, nothing as koota, nothing as maps, nothing as miniplex, nothing as objects };
