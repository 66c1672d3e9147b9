/** One end of a connection that carries lines of JSON. */
export interface Peer {
  send(line: string): void;
  close(): void;
}

/** Takes a new connection, and returns the peer to which its lines and its end are to be passed. */
export type Accept = (client: Peer) => Peer;

/** Starts to accept connections for a game, and returns the function that stops. */
export type Transport = (name: string, accept: Accept) => () => void;

/** The most that may wait to be sent to ecsctl, in bytes. A client that lags further is dropped. */
export const maxBacklog = 128 << 20;

/** Reports whether ecsctl can find a game by this name. */
export function isValidName(name: unknown): name is string {
  return typeof name === "string" && /^[\p{L}_][\p{L}\d_-]*$/u.test(name);
}

/** Reports whether this is Node, and not a page whose bundler has supplied a `process`. */
export function isNode(): boolean {
  return typeof process !== "undefined" && typeof process.getBuiltinModule === "function";
}

export function warn(error: unknown): void {
  console.warn("ecsctl cannot attach to this game:", error instanceof Error ? error.message : error);
}
