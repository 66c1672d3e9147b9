import type { Adapter } from "./adapter.js";
import { Editor, type RunTimeComponents } from "./editor.js";
import { Encoder } from "./encoder.js";
import { mayTrigger } from "./guard.js";
import { Opaques } from "./opaques.js";
import { type Changes, type GameEvent, type Reply, type Request, type Trigger, type Watch, type Wire, messageOf } from "./protocol.js";
import { isName } from "./roster.js";
import { Scheduler, type SchedulerHost, isTabHidden } from "./scheduler.js";
import { Shadow, type ShadowOptions } from "./shadow.js";
import { isNode } from "./transport.js";

/** One of the game's functions, which the `call` command runs. */
export type Action = (...args: never[]) => unknown;

/** The parts of a game that outlive a session. */
export interface Game {
  readonly adapter: Adapter;
  readonly options: ShadowOptions;
  readonly actions: ReadonlyMap<string, Action>;
}

/** A session's connection to ecsctl. Neither method throws. */
export interface Connection {
  send(reply: Reply): void;
  /** Closes the connection, and ends the session. */
  hangUp(): void;
}

/** How long the greeting waits for a frame, which names the systems, in milliseconds. */
const firstFrameTimeout = 100;
/** How many seconds a game that is not paused waits for an ecsctl that has fallen silent. */
export const leaseSeconds = 10;
/** The most notices that wait to be sent. */
const maxNotices = 8;

/** Returns a clock in milliseconds. In Node it is processor time, which a busy machine does not stretch. */
function busyTime(): number {
  if (!isNode()) {
    return performance.now();
  }
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Serves one attached ecsctl. */
export class Session implements SchedulerHost {
  readonly scheduler: Scheduler = new Scheduler(this);
  readonly defined: RunTimeComponents = new Map();

  private readonly opaques = new Opaques();
  private readonly encoder: Encoder;
  private readonly shadow: Shadow;
  private greet: (() => void) | undefined;

  /** This timer runs while the game waits for ecsctl. It also keeps Node alive until the queued systems have run. */
  private leaseTimer: ReturnType<typeof setInterval> | undefined;
  private silentSeconds = 0;

  private readonly notices = new Set<string>();
  private reportedSystems = 0;
  private reportedActions = 0;
  private reportedHidden = false;
  private hasRun = false;
  /** How long it took to send the last scan, in milliseconds. */
  private lastSendTime = 0;

  constructor(
    private readonly game: Game,
    private readonly connection: Connection,
  ) {
    this.encoder = new Encoder(game.adapter, this.opaques);
    this.shadow = new Shadow(game.adapter, this.encoder, game.options, this.defined);
  }

  /** Sends the greeting after the game's next frame, or soon if none comes. */
  open(hello: Reply): void {
    const timer = setTimeout(() => this.frameClosed(), firstFrameTimeout);
    this.greet = () => {
      clearTimeout(timer);
      this.connection.send(hello);
    };
    if (isTabHidden()) {
      this.frameClosed(); // A hidden tab has no frames, and its timers may take a minute.
    }
  }

  /** Lets the game run on without ecsctl. */
  close(): void {
    clearInterval(this.leaseTimer);
    this.scheduler.release();
  }

  frameClosed(): void {
    const { greet } = this;
    this.greet = undefined;
    greet?.();
    if (this.scheduler.isWaiting) {
      this.leaseTimer ??= setInterval(() => this.checkLease(), 1000);
    }
  }

  /** Counts timer calls and not time, so that a stop in the browser's own debugger does not use up the lease. */
  private checkLease(): void {
    if (!this.scheduler.isWaiting) {
      clearInterval(this.leaseTimer);
      this.leaseTimer = undefined;
    } else if (!this.scheduler.isPaused && ++this.silentSeconds >= leaseSeconds) {
      console.warn(`ecsctl has been silent for ${leaseSeconds} seconds, so the game runs on without it`);
      this.connection.hangUp();
    }
  }

  handle(request: Request): void {
    this.silentSeconds = 0;
    switch (request.type) {
      case "ping":
        return;
      case "scan":
        return this.answerScan(request.watch);
      case "apply":
        return this.send(this.scheduler.unmarked(() => this.newEditor().apply(request.writes ?? [])));
      case "call":
        return this.send(this.call(request.action, request.args ?? []));
      case "run":
        this.hasRun = true;
        return this.scheduler.start(request);
      case "continue":
        return this.scheduler.resume();
      case "hold":
        this.scheduler.hold(request);
        return this.send({ type: "held" });
      default:
        throw new Error(`there is no request of the type ${request.type}`);
    }
  }

  send(reply: Reply): void {
    if (reply.type === "events") {
      this.addMetadata(reply.events[0]!.changes);
    }
    this.connection.send(reply);
  }

  notify(text: string): void {
    if (this.notices.size < maxNotices) {
      this.notices.add(text);
    }
  }

  mayTrigger(trigger: Trigger, event: GameEvent): boolean {
    return mayTrigger(trigger, event, this.shadow);
  }

  /** Scans the game, and drops the run-time components of the entities that have died. It adds newly named entities to `watch.rows`. */
  scan(watch: Watch): Changes {
    const changes = this.shadow.scan(watch);
    if (watch.rows !== undefined) {
      // A watch of a name must go on with the name's new bearer, before ecsctl has heard of it.
      const { ids } = watch.rows;
      changes.names?.forEach(([id]) => ids.push(id));
      changes.spawned?.filter(isName).forEach((id) => ids.push(id));
    }
    if (changes.reset === true || changes.despawned !== undefined) {
      for (const rows of this.defined.values()) {
        for (const id of rows.keys()) {
          if (changes.reset === true || this.shadow.idOf(String(id)) === undefined) {
            rows.delete(id);
          }
        }
      }
    }
    return changes;
  }

  /** Answers a `scan`, and says what it cost. A reply cannot time its own sending, so the next one includes that. */
  private answerScan(watch: Watch): void {
    const start = busyTime();
    const changes = this.scanOnRequest(watch);
    const scanned = busyTime();
    this.send({ type: "scanned", changes, seconds: (scanned - start + this.lastSendTime) / 1000 });
    this.lastSendTime = busyTime() - scanned;
  }

  /** Scans for ecsctl. Changes must arrive in order, so it leaves out whatever the unsent events concern. */
  private scanOnRequest(watch: Watch): Changes {
    const { events, plan } = this.scheduler;
    const unsent = events.map((event) => event.changes).filter((changes) => Object.keys(changes).length > 0);
    let changes: Changes = {};
    if (unsent.length === 0) {
      changes = this.scan(watch);
    } else if (!plan.watch.all && !unsent.some(({ reset }) => reset)) {
      const { components, rows } = plan.watch;
      const unknown = new Set(unsent.flatMap(({ spawned }) => spawned ?? []));
      const isWithheld = (component: string, id: string): boolean =>
        unknown.has(id) || components.includes(component) || (rows?.components.includes(component) === true && rows.ids.includes(id));
      changes = this.shadow.scan({ ...watch, structure: false, all: false }, isWithheld);
    }
    if (watch.structure) {
      this.addMetadata(changes);
    }
    return changes;
  }

  /** Adds the systems and the actions if they have changed, and any notices. */
  private addMetadata(changes: Changes): void {
    const { order } = this.scheduler;
    if (order.length !== this.reportedSystems) {
      this.reportedSystems = order.length;
      changes.systems = order;
    }
    if (this.game.actions.size !== this.reportedActions) {
      this.reportedActions = this.game.actions.size;
      changes.actions = [...this.game.actions.keys()];
    }
    // The first scans come before any client is there to read a notice.
    if (this.hasRun && isTabHidden() !== this.reportedHidden) {
      this.reportedHidden = isTabHidden();
      this.notify(this.describeVisibility());
    }
    if (this.notices.size > 0) {
      changes.notice = [...this.notices].join("; ");
      this.notices.clear();
    }
  }

  private describeVisibility(): string {
    if (!isTabHidden()) {
      return "the game's tab is visible again";
    }
    const remedy = this.scheduler.order.length > 0 ? "step and tick repeat its last frame" : "show it once before you step";
    return `the game's tab is hidden, so the browser gives it no frames; ${remedy}`;
  }

  private newEditor(): Editor {
    return new Editor(this.game.adapter, this.shadow, this.defined, this.encoder);
  }

  private call(name: string, args: Wire[]): Reply {
    try {
      const action = this.game.actions.get(name);
      if (action === undefined) {
        throw new Error("the game no longer has it");
      }
      const editor = this.newEditor();
      const values = args.map((arg) => editor.create(arg)) as never[];
      const result = this.scheduler.unmarked(() => action(...values));
      if (result instanceof Promise) {
        result.catch((error: unknown) => {
          console.error(`the action ${name} threw:`, error);
          this.notify(`the action ${name} threw: ${messageOf(error)}`);
        });
      }
      return { type: "result", value: this.encoder.encode(result) };
    } catch (error) {
      return { type: "result", error: messageOf(error) || "an error with no message" };
    }
  }
}
