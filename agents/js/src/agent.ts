import { type Adapter, type EntityId, isObject } from "./adapter.js";
import { hotTransport } from "./hot.js";
import { type Declaration, type Reply, type Request, messageOf, protocolVersion } from "./protocol.js";
import { isTabHidden } from "./scheduler.js";
import { type Action, type Connection, Session } from "./session.js";
import { type Peer, type Transport, isNode, isValidName, warn } from "./transport.js";
import { unixTransport } from "./unix.js";
import { type Relay, webSocketTransport } from "./websocket.js";

export interface AttachOptions<Id extends EntityId = EntityId> {
  /** The types that inference cannot know, by component, such as `{ target: { who: "entity" } }`. */
  types?: Readonly<Record<string, Declaration>>;
  /** The fields that a component gets when ecsctl adds it, such as `{ Poison: new Poison() }`. Others are zero. */
  defaults?: Readonly<Record<string, object>>;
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
  /** Runs each function as a system, in order and with the same arguments. Its key is its name. */
  systems<Args extends unknown[]>(systems: Readonly<Record<string, (...args: Args) => unknown>>, ...args: Args): void;
  /** Runs code that must go on during a pause, such as drawing. History credits its changes to the game. */
  always(name: string, run: () => unknown): void;
  /** Returns an entity's value of a component that was defined in ecsctl, or undefined. An entity that is an object needs no id. */
  get(entity: Id | object, component: string): unknown;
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
  return hotTransport() ?? (isNode() ? unixTransport : undefined);
}

/** Runs `work`, and returns whether it succeeded. If it throws, the game gets only a warning. */
function attempt(work: () => void): boolean {
  try {
    work();
    return true;
  } catch (error) {
    warn(error);
    return false;
  }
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
    attempt(() => {
      if (!isValidName(name)) {
        throw new Error('a name starts with a letter or "_", and has only letters, digits, "-" and "_"');
      }
      const transport = options.transport ?? defaultTransport(options);
      this.stopListening = transport?.(name, (client) => this.accept(client));
    });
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

  systems<Args extends unknown[]>(systems: Readonly<Record<string, (...args: Args) => unknown>>, ...args: Args): void {
    for (const [name, run] of Object.entries(systems)) {
      this.system(name, () => run(...args));
    }
  }

  always(_name: string, run: () => unknown): void {
    if (this.session === undefined) {
      run();
    } else {
      this.session.scheduler.unmarked(run);
    }
  }

  get(entity: EntityId | object, component: string): unknown {
    const id = isObject(entity) ? this.adapter.references?.idOf(entity) : (entity as EntityId);
    return id === undefined ? undefined : this.session?.defined.get(component)?.get(id);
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
    session?.close();
    this.ticks += session?.scheduler.frames.ticks ?? 0;
  }

  /** Serves one connection. No exception leaves it: each becomes the reply to its request. */
  private accept(client: Peer): Peer {
    let session: Session | undefined;
    const close = (): void => {
      if (session === this.session) {
        this.endSession();
      }
    };
    const hangUp = (): void => {
      attempt(() => client.close());
      queueMicrotask(close); // The game may be in the middle of a frame.
    };
    const reply = (message: Reply): void => {
      if (!attempt(() => client.send(JSON.stringify(message)))) {
        hangUp();
      }
    };
    const handle = (request: Request): void => {
      if (request.type === "info") {
        reply(this.info());
      } else if (request.type === "open") {
        session = this.open(request.protocol, { send: reply, hangUp });
      } else if (session !== undefined && session === this.session) {
        session.handle(request);
      } else if (request.type !== "ping") {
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
      close,
    };
  }

  private open(protocol: number, connection: Connection): Session {
    if (protocol !== protocolVersion) {
      throw new Error(`its agent speaks protocol ${protocolVersion}, and this ecsctl speaks ${protocol}`);
    }
    if (this.session !== undefined) {
      throw new Error("another ecsctl is attached to it");
    }
    const { name, adapter, ticks } = this;
    this.session = new Session(this, connection);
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
      tick: this.ticks + (this.session?.scheduler.frames.ticks ?? 0),
      entities: entities.size,
      state: this.session === undefined ? idleState : "attached",
    };
  }
}
