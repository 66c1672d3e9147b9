import { type Peer, type Transport, maxBacklog } from "./transport.js";

/** Where ecsctl listens for a page, as in `ecsctl attach listen:7878`. */
export interface Relay {
  port: number;
  /** The value of ECSCTL_TOKEN. */
  token: string;
}

/** How long the page waits before it dials again, in milliseconds. */
const redialDelay = 1000;

/** Returns a transport that keeps dialling ecsctl on loopback. */
export function webSocketTransport({ port, token }: Relay): Transport {
  return (_name, accept) => {
    if (typeof WebSocket === "undefined") {
      throw new Error("the option `relay` needs a browser, or Node 22 or later");
    }
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isStopped = false;
    let current: WebSocket;

    function dial(): void {
      const socket = new WebSocket(`ws://127.0.0.1:${port}`, ["ecsctl", `token.${token}`]);
      let agent: Peer | undefined;
      current = socket;
      socket.onopen = () => {
        agent = accept({
          send: (line) => (socket.bufferedAmount > maxBacklog ? socket.close() : socket.send(line + "\n")),
          close: () => socket.close(),
        });
      };
      socket.onmessage = (event: MessageEvent<string>) => agent?.send(event.data);
      socket.onclose = () => {
        agent?.close();
        if (!isStopped) {
          timer = setTimeout(dial, redialDelay);
        }
      };
    }

    dial();
    return () => {
      isStopped = true;
      clearTimeout(timer);
      current.close();
    };
  };
}
