import type { Peer, Transport } from "./transport.js";

/** The event that the page and the Vite plugin exchange over Vite's own WebSocket. */
export const hotEvent = "ecsctl:relay";
/** The global in which the plugin's script leaves Vite's channel. */
export const hotGlobal = "__ecsctlHot";

/** The page asks the plugin to listen for a game, or to stop. The other messages concern one connection. */
export type HotMessage =
  | { kind: "listen" | "stop"; game: string }
  | { kind: "open" | "close"; game: string; connection: number }
  | { kind: "line"; game: string; connection: number; line: string };

/** The part of `import.meta.hot` that the agent uses. */
interface HotChannel {
  send(event: string, message: HotMessage): void;
  on(event: string, listener: (message: HotMessage) => void): void;
}

/** Returns the transport through the Vite plugin, or undefined if the page was not served with it. */
export function hotTransport(): Transport | undefined {
  const hot = (globalThis as { [hotGlobal]?: HotChannel })[hotGlobal];
  if (hot === undefined) {
    return undefined;
  }
  return (game, accept) => {
    const agents = new Map<number, Peer>();
    let isStopped = false;
    const closeAll = (): void => {
      agents.forEach((agent) => agent.close());
      agents.clear();
    };
    hot.on("vite:ws:disconnect", closeAll);
    hot.on(hotEvent, (message) => {
      if (isStopped || message.game !== game || !("connection" in message)) {
        return;
      }
      const { connection } = message;
      if (message.kind === "line") {
        agents.get(connection)?.send(message.line);
      } else if (message.kind === "close") {
        agents.get(connection)?.close();
        agents.delete(connection);
      } else {
        const agent = accept({
          send: (line) => hot.send(hotEvent, { kind: "line", game, connection, line }),
          close: () => hot.send(hotEvent, { kind: "close", game, connection }),
        });
        agents.set(connection, agent);
      }
    });
    hot.send(hotEvent, { kind: "listen", game });
    return () => {
      isStopped = true;
      closeAll();
      hot.send(hotEvent, { kind: "stop", game });
    };
  };
}
