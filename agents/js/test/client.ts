import assert from "node:assert/strict";
import { type Adapter, type AttachOptions, type Debug, type Peer, type Transport, attach } from "../src/index.js";
import type { Changes, Reply, Request, Watch, Wire, Write } from "../src/protocol.js";

export const everything: Watch = { structure: true, all: true, components: [] };

/** Speaks the protocol to an agent in this process, as ecsctl would. */
export class Client {
  readonly debug: Debug;
  /** Every notice that the agent has sent. */
  readonly notices: string[] = [];
  isClosed = false;
  private agent!: Peer;
  private replies: Reply[] = [];

  constructor(adapter: Adapter, options: AttachOptions = {}) {
    const transport: Transport = (_name, accept) => {
      this.agent = accept({ send: (line) => this.receive(JSON.parse(line) as Reply), close: () => (this.isClosed = true) });
      return () => this.agent.close();
    };
    this.debug = attach("test", adapter, { ...options, transport });
    this.send({ type: "open", protocol: 1 });
  }

  private receive(reply: Reply): void {
    this.replies.push(reply);
    const changes = reply.type === "events" ? reply.events[0]?.changes : reply.type === "scanned" && reply.changes;
    if (changes && changes.notice !== undefined) {
      this.notices.push(changes.notice);
    }
  }

  /** Sends a request, and returns all that the agent has said since the last one, except its greeting. */
  send(request: Request): Reply[] {
    this.agent.send(JSON.stringify(request));
    return this.replies.splice(0).filter((reply) => reply.type !== "hello");
  }

  scan(): Changes {
    const reply = this.send({ type: "scan", watch: everything }).at(-1);
    assert.equal(reply?.type, "scanned", JSON.stringify(reply));
    return reply.changes;
  }

  /** Scans, and returns the changed values of one component. */
  values(component: string): Wire[] | undefined {
    return this.scan().components?.find(({ name }) => name === component)?.values;
  }

  /** Makes the writes, and returns the error of the first that fails. */
  apply(...writes: Write[]): string | undefined {
    const reply = this.send({ type: "apply", writes }).at(-1);
    assert.equal(reply?.type, "applied");
    return reply.error;
  }

  hangUp(): void {
    this.agent.close();
  }
}
