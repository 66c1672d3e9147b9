// The Vite plugin. It relays between each tab's agent and a socket in ecsctl's private directory.

import type { IncomingMessage } from "node:http";
import { type HotMessage, hotEvent, hotGlobal } from "./hot.js";
import { type Peer, isValidName, warn } from "./transport.js";
import { listen } from "./unix.js";

/** The parts of Vite's types that the plugin uses. They fit Vite 4 and later. */
interface PageSocket {
  on(event: "close", listener: () => void): unknown;
}

interface PageClient {
  readonly socket: PageSocket;
  send(event: string, message: HotMessage): void;
}

interface Channel {
  on(event: "connection", listener: (socket: PageSocket, request: IncomingMessage) => void): void;
  on(event: typeof hotEvent, listener: (message: HotMessage | null | undefined, client: PageClient) => void): void;
}

export interface EcsctlPlugin {
  name: string;
  apply: "serve";
  resolveId(id: string): string | undefined;
  load(id: string): string | undefined;
  transformIndexHtml: {
    order: "pre";
    handler(): { tag: string; attrs: Record<string, string>; injectTo: "head-prepend" }[];
  };
  configureServer(server: { ws: object }): void;
}

const scriptPath = "/@ecsctl/channel";
/** The most games that one page may offer. */
const maxGamesPerPage = 8;

/** Returns the plugin. It applies only to the development server, so a production build has no relay. */
export default function ecsctl(): EcsctlPlugin {
  return {
    name: "ecsctl",
    apply: "serve",
    resolveId: (id) => (id === scriptPath ? id : undefined),
    load: (id) => (id === scriptPath ? `globalThis.${hotGlobal} = import.meta.hot;` : undefined),
    transformIndexHtml: {
      order: "pre",
      handler: () => [{ tag: "script", attrs: { type: "module", src: scriptPath }, injectTo: "head-prepend" }],
    },
    configureServer(server) {
      const channel = server.ws as Channel;
      const pages = new WeakMap<PageSocket, Page>();
      channel.on("connection", (socket, request) => {
        if (isLocalPage(request)) {
          const page = new Page();
          pages.set(socket, page);
          socket.on("close", () => page.close());
        }
      });
      channel.on(hotEvent, (message, client) => {
        try {
          if (isValidName(message?.game)) {
            pages.get(client.socket)?.handle(message, client);
          }
        } catch (error) {
          warn(error);
        }
      });
    },
  };
}

/** Reports whether a WebSocket comes from this machine, and from a page that was served on loopback. */
export function isLocalPage({ socket, headers }: Pick<IncomingMessage, "headers"> & { socket: { remoteAddress?: string } }): boolean {
  const isLocalPeer = /^(::1|(::ffff:)?127\.[\d.]+)$/.test(socket.remoteAddress ?? "");
  const isLocalOrigin = /^https?:\/\/(([\w-]+\.)*localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(headers.origin ?? "");
  return isLocalPeer && isLocalOrigin;
}

let socketCount = 0;
let connectionCount = 0;

/** Relays for the games of one tab. */
class Page {
  /** The function that closes each game's socket, by the game's name. */
  private readonly games = new Map<string, () => void>();
  private readonly connections = new Map<number, Peer>();

  handle(message: HotMessage, client: PageClient): void {
    switch (message.kind) {
      case "listen":
        return this.listen(message.game, client);
      case "stop":
        return this.stop(message.game);
      case "line":
        return this.connections.get(message.connection)?.send(String(message.line));
      case "close":
        return this.connections.get(message.connection)?.close();
    }
  }

  close(): void {
    [...this.games.keys()].forEach((game) => this.stop(game));
  }

  private stop(game: string): void {
    this.games.get(game)?.();
    this.games.delete(game);
  }

  private listen(game: string, client: PageClient): void {
    this.stop(game);
    if (this.games.size >= maxGamesPerPage) {
      throw new Error(`a page may have at most ${maxGamesPerPage} games`);
    }
    const stop = listen(`${game}.${process.pid}-${++socketCount}.agent`, (peer) => {
      const connection = ++connectionCount;
      this.connections.set(connection, peer);
      client.send(hotEvent, { kind: "open", game, connection });
      return {
        send: (line) => client.send(hotEvent, { kind: "line", game, connection, line }),
        close: () => {
          this.connections.delete(connection);
          client.send(hotEvent, { kind: "close", game, connection });
        },
      };
    });
    this.games.set(game, stop);
  }
}
