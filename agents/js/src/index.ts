// The agent that lets ecsctl attach to a game. docs/javascript.md is its manual.

export type { Adapter, EntityId, Getter, Store } from "./adapter.js";
export { type BitecsOptions, bitecs } from "./adapters/bitecs.js";
export { type KootaOptions, koota } from "./adapters/koota.js";
export { type MapsOptions, maps } from "./adapters/maps.js";
export { type MiniplexOptions, miniplex } from "./adapters/miniplex.js";
export { type ObjectsOptions, objects } from "./adapters/objects.js";
export { type AttachOptions, type Debug, attach } from "./agent.js";
export type { Declaration } from "./protocol.js";
export type { Peer, Transport } from "./transport.js";
export type { Relay } from "./websocket.js";
