import type { Socket } from "node:net";
import { type Accept, type Transport, maxBacklog, warn } from "./transport.js";

/** The longest socket path that every system allows. */
const maxSocketPath = 103;

/** Listens in ecsctl's private socket directory. It is for a game in Node. */
export const unixTransport: Transport = (name, accept) => listen(`${name}.${process.pid}.agent`, accept);

/** Listens on a socket with the given file name, and returns the function that stops. */
export function listen(fileName: string, accept: Accept): () => void {
  // The modules are not imported, so that a bundler for the browser never sees them.
  const fs = process.getBuiltinModule("node:fs");
  const net = process.getBuiltinModule("node:net");
  const path = `${privateDirectory()}/${fileName}`;
  if (Buffer.byteLength(path) > maxSocketPath) {
    throw new Error(`${path} is too long for a socket; shorten the name, or set ECSCTL_DIR`);
  }
  const removeFile = (): void => fs.rmSync(path, { force: true });
  removeFile();

  const sockets = new Set<Socket>();
  const server = net.createServer((socket) => {
    socket.unref(); // A game that has finished must be able to exit.
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
    serve(socket, accept);
  });
  server.on("error", warn);
  server.listen(path).unref();
  process.once("exit", removeFile);
  return () => {
    process.off("exit", removeFile);
    server.close();
    sockets.forEach((socket) => socket.destroy());
  };
}

function serve(socket: Socket, accept: Accept): void {
  const agent = accept({
    send(line) {
      if (socket.writableLength > maxBacklog) {
        socket.destroy();
      } else {
        socket.write(line + "\n");
      }
    },
    close: () => socket.end(),
  });
  let partial = "";
  socket.setEncoding("utf8");
  socket.on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    lines.forEach((line) => agent.send(line));
  });
  socket.on("error", () => socket.destroy());
  socket.on("close", () => agent.close());
}

/** Returns the socket directory, which it makes if need be. It throws unless only this user can enter it. */
function privateDirectory(): string {
  const fs = process.getBuiltinModule("node:fs");
  const user = process.geteuid?.();
  if (user === undefined) {
    throw new Error("Node has no Unix sockets on this system; pass the option `relay` to attach, which needs Node 22");
  }
  const directory = process.env.ECSCTL_DIR || `/tmp/ecsctl-${user}`;
  fs.mkdirSync(directory, { mode: 0o700, recursive: true });
  const stats = fs.lstatSync(directory);
  if (!stats.isDirectory() || stats.uid !== user || (stats.mode & 0o077) !== 0) {
    throw new Error(`the socket directory ${directory} is not private; remove it, or set ECSCTL_DIR`);
  }
  return directory;
}
