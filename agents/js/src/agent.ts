import type { Adapter, EntityId } from "./adapter.js";
import { hotTransport } from "./hot.js";
import { type Declaration, type Reply, type Request, messageOf, protocolVersion } from "./protocol.js";
import { type Action, Session, isTabHidden } from "./session.js";
import { type Peer, type Transport, isValidName, warn } from "./transport.js";
import { unixTransport } from "./unix.js";
import { type Relay, webSocketTransport } from "./websocket.js";

export interface AttachOptions<Id extends EntityId = EntityId> {
  /** The types that inference cannot know, by component, such as `{ target: { who: "entity" } }`. */
  types?: Readonly<Record<string, Declaration>>;
  /** Returns an entity's name, by which commands can refer to it, as in `@player`. */
  name?(id: Id): string | undefined;
  /** Makes the game dial an ecsctl that listens on loopback. It is for bundlers other than Vite. */
  relay?: Relay;
  /** Replaces the way in which connections arrive. */
  transport?: Transport;
}

/** The game's handle on its agent. */
export interface Debug<Id extends EntityId = EntityId> {
  /** Starts a tick that is `dt` seconds long. */
  frame(dt: number): void;
  /** Runs a system. While ecsctl holds the game, the system runs later or not at all. */
  system(name: string, run: () => unknown): void;
  /** Runs code that must go on during a pause, such as drawing. History credits its changes to the game. */
  always(name: string, run: () => unknown): void;
  /** Returns an entity's value of a component that was defined in ecsctl, or undefined. */
  get(id: Id, component: string): unknown;
  /** Lets the `call` command run a function. */
  action(name: string, action: Action): void;
  /** Frees the game, and stops listening. */
  close(): void;
}

/** The agents that are listening, by name. A hot update may attach a name again. */
const agents = new Map<string, Debug<never>>();

/** Lets `ecsctl attach NAME` find the game. If it cannot listen, it warns, and the game runs as usual. */
export function attach<Id extends EntityId>(name: string, adapter: Adapter<Id>, options: AttachOptions<Id> = {}): Debug<Id> {
  agents.get(name)?.close();
  const agent = new Agent(name, adapter, options);
  agents.set(name, agent);
  return agent;
}

function defaultTransport({ relay }: AttachOptions): Transport | undefined {
  if (relay !== undefined) {
    return webSocketTransport(relay);
  }
  const isNode = typeof process !== "undefined" && typeof process.getBuiltinModule === "function";
  return hotTransport() ?? (isNode ? unixTransport : undefined);
}

class Agent implements Debug {
  readonly actions = new Map<string, Action>();
  private session: Session | undefined;
  /** The number of ticks, not counting those of the current session. */
  private ticks = 0;
  private stopListening: (() => void) | undefined;

  constructor(
    private readonly name: string,
    readonly adapter: Adapter,
    readonly options: AttachOptions,
  ) {
    try {
      if (!isValidName(name)) {
        throw new Error('a name starts with a letter, and has only letters, digits, "-" and "_"');
      }
      const transport = options.transport ?? defaultTransport(options);
      this.stopListening = transport?.(name, (client) => this.accept(client));
    } catch (error) {
      warn(error);
    }
  }

  frame(dt: number): void {
    if (this.session === undefined) {
      this.ticks++;
    } else {
      this.session.scheduler.frame(dt);
    }
  }

  system(name: string, run: () => unknown): void {
    if (this.session === undefined) {
      run();
    } else {
      this.session.scheduler.system(name, run);
    }
  }

  always(_name: string, run: () => unknown): void {
    if (this.session === undefined) {
      run();
    } else {
      this.session.scheduler.unmarked(run);
    }
  }

  get(id: EntityId, component: string): unknown {
    return this.session?.defined.get(component)?.get(id);
  }

  action(name: string, action: Action): void {
    this.actions.set(name, action);
  }

  close(): void {
    this.stopListening?.();
    this.stopListening = undefined;
    this.endSession();
  }

  private endSession(): void {
    const { session } = this;
    this.session = undefined;
    session?.scheduler.release();
    this.ticks += session?.scheduler.ticks ?? 0;
  }

  /** Serves one connection. No exception leaves it: each becomes the reply to its request. */
  private accept(client: Peer): Peer {
    let session: Session | undefined;
    const reply = (message: Reply): void => client.send(JSON.stringify(message));
    const handle = (request: Request): void => {
      if (request.type === "info") {
        reply(this.info());
      } else if (request.type === "open") {
        session = this.open(request.protocol, reply);
      } else if (session !== undefined && session === this.session) {
        session.handle(request);
      } else {
        throw new Error("the first request must be open");
      }
    };
    return {
      send(line) {
        try {
          handle(JSON.parse(line) as Request);
        } catch (error) {
          reply({ type: "error", error: messageOf(error) });
        }
      },
      close: () => {
        if (session === this.session) {
          this.endSession();
        }
      },
    };
  }

  private open(protocol: number, reply: (message: Reply) => void): Session {
    if (protocol !== protocolVersion) {
      throw new Error(`its agent speaks protocol ${protocolVersion}, and this ecsctl speaks ${protocol}`);
    }
    if (this.session !== undefined) {
      throw new Error("another ecsctl is attached to it");
    }
    const { name, adapter, ticks } = this;
    this.session = new Session(this, reply);
    const canSpawn = adapter.spawn !== undefined;
    this.session.open({ type: "hello", protocol, name, library: adapter.library, language: "ts", canSpawn, tick: ticks });
    return this.session;
  }

  private info(): Reply {
    const entities = new Set<EntityId>();
    this.adapter.forEachEntity((id) => entities.add(id));
    const idleState = isTabHidden() ? "hidden" : "running";
    return {
      type: "info",
      protocol: protocolVersion,
      name: this.name,
      tick: this.ticks + (this.session?.scheduler.ticks ?? 0),
      entities: entities.size,
      state: this.session === undefined ? idleState : "attached",
    };
  }
}
