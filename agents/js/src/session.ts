import type { Adapter } from "./adapter.js";
import { Editor, type RunTimeComponents } from "./editor.js";
import { Encoder } from "./encoder.js";
import { Opaques } from "./opaques.js";
import { type Changes, type GameEvent, type Reply, type Request, type Watch, type Wire, messageOf } from "./protocol.js";
import { Scheduler, type SchedulerHost } from "./scheduler.js";
import { Shadow, type ShadowOptions } from "./shadow.js";

/** One of the game's functions, which the `call` command runs. */
export type Action = (...args: never[]) => unknown;

/** The parts of a game that outlive a session. */
export interface Game {
  readonly adapter: Adapter;
  readonly options: ShadowOptions;
  readonly actions: ReadonlyMap<string, Action>;
}

/** How long the greeting waits for a frame, which names the systems, in milliseconds. */
const firstFrameTimeout = 100;

export function isTabHidden(): boolean {
  return typeof document !== "undefined" && document.hidden;
}

/** Serves one attached ecsctl. */
export class Session implements SchedulerHost {
  readonly scheduler: Scheduler = new Scheduler(this);
  readonly defined: RunTimeComponents = new Map();

  private readonly opaques = new Opaques();
  private readonly encoder: Encoder;
  private readonly shadow: Shadow;
  private greet: (() => void) | undefined;

  private reportedSystems = 0;
  private reportedActions = 0;
  private reportedHidden = false;
  private hasRun = false;

  constructor(
    private readonly game: Game,
    private readonly reply: (reply: Reply) => void,
  ) {
    this.encoder = new Encoder(game.adapter, this.opaques);
    this.shadow = new Shadow(game.adapter, this.encoder, game.options, this.defined);
  }

  /** Sends the greeting after the game's next frame, or soon if none comes. */
  open(hello: Reply): void {
    const timer = setTimeout(() => this.frameClosed(), firstFrameTimeout);
    this.greet = () => {
      clearTimeout(timer);
      this.reply(hello);
    };
    if (isTabHidden()) {
      this.frameClosed(); // A hidden tab has no frames, and its timers may take a minute.
    }
  }

  frameClosed(): void {
    const { greet } = this;
    this.greet = undefined;
    greet?.();
  }

  handle(request: Request): void {
    switch (request.type) {
      case "scan": {
        const changes = this.compare(request.watch);
        return this.reply({ type: "scanned", changes: request.watch.structure ? this.withNews(changes) : changes });
      }
      case "apply":
        return this.reply(this.scheduler.unmarked(() => this.newEditor().apply(request.writes ?? [])));
      case "call":
        return this.reply(this.call(request.action, request.args ?? []));
      case "run":
        this.hasRun = true;
        return this.scheduler.start(request);
      case "continue":
        return this.scheduler.resume();
      case "hold":
        this.scheduler.hold();
        return this.reply({ type: "held" });
      default:
        throw new Error(`there is no request of the type ${request.type}`);
    }
  }

  /** Scans while the game runs. A failure holds the game until ecsctl hangs up, and never reaches it. */
  scan(watch: Watch): Changes {
    try {
      return this.compare(watch);
    } catch (error) {
      this.scheduler.hold();
      this.reply({ type: "error", error: messageOf(error) });
      return {};
    }
  }

  send(events: GameEvent[], waiting: boolean): void {
    if (events[0] !== undefined) {
      this.withNews(events[0].changes);
    }
    this.reply({ type: "events", events, waiting });
  }

  /** Scans the game, and drops the run-time components of the entities that have died. */
  private compare(watch: Watch): Changes {
    const changes = this.shadow.scan(watch);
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

  /** Adds what is new of the systems, the actions and the tab's state. */
  private withNews(changes: Changes): Changes {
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
      changes.notice = this.reportedHidden
        ? "the game's tab is hidden, so the browser gives it no frames; step and tick still work"
        : "the game's tab is visible again";
    }
    return changes;
  }

  private newEditor(): Editor {
    return new Editor(this.game.adapter, this.shadow, this.defined, this.opaques);
  }

  private call(name: string, args: Wire[]): Reply {
    try {
      const action = this.game.actions.get(name);
      if (action === undefined) {
        throw new Error("the game no longer has it");
      }
      const { decoder } = this.newEditor();
      const values = args.map((arg) => decoder.create(arg, undefined)) as never[];
      const result = this.scheduler.unmarked(() => action(...values));
      if (result instanceof Promise) {
        result.catch((error: unknown) => console.error(`the action ${name} threw:`, error));
      }
      return { type: "result", value: this.encoder.encode(result) };
    } catch (error) {
      return { type: "result", error: messageOf(error) || "an error with no message" };
    }
  }
}
