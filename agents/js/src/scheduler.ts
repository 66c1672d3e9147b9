import { type Call, type Frame, FrameQueue } from "./frames.js";
import { type Changes, type GameEvent, type Reply, type RunRequest, type Trigger, type Watch, messageOf } from "./protocol.js";

/** What a scheduler needs from its session. */
export interface SchedulerHost {
  /** Returns the changes to the watched data. */
  scan(watch: Watch): Changes;
  /** Reports whether the event of the last scan may meet a trigger. */
  mayTrigger(trigger: Trigger, event: GameEvent): boolean;
  send(reply: Reply): void;
  /** Tells the user something, with the next changes that are sent. */
  notify(text: string): void;
  /** Is called whenever the game has finished a frame's calls. */
  frameClosed(): void;
}

/**
 * Whether systems may run.
 * - running: they run as the game calls them.
 * - asking: they wait, because ecsctl must answer the last event with `continue` or `hold`.
 * - held: they wait for the next `run`.
 */
type State = "running" | "asking" | "held";

/** How long the game must have had no frame before a step repeats the last one, in milliseconds. */
const repeatDelay = 2000;

/** How long events may wait to be sent while the game need not stop for any, in milliseconds. */
const sendDelay = 100;

export function isTabHidden(): boolean {
  return typeof document !== "undefined" && document.hidden;
}

/**
 * Runs the game's marked systems as ecsctl allows. JavaScript cannot block, so a system that may
 * not run yet is queued, and runs later from the handler of ecsctl's message.
 */
export class Scheduler {
  /** The names of the systems, in running order. */
  readonly order: string[] = [];
  readonly frames = new FrameQueue();
  /** The last request to run. */
  plan: RunRequest = { type: "run", watch: { structure: false, all: false, components: [] } };
  /** The events that have not been sent. */
  events: GameEvent[] = [];
  /** Whether a user has stopped the game, so that it may stay held for any length of time. */
  isPaused = false;

  private state: State = "held";
  /** Whether ecsctl is reading while the game runs on. Events are then kept until the next `run` or `hold`. */
  private isMuted = false;
  /** Why a scan has failed while the game ran, until ecsctl has been told. */
  private failure: string | undefined;
  private isInSystem = false;

  private readonly latestCalls = new Map<string, Call>();
  /** The frame to which the game is still adding calls. */
  private open: Frame | undefined;
  private lastFrameAt = performance.now();
  private repeatTimer: ReturnType<typeof setTimeout> | undefined;
  private sendTimer: ReturnType<typeof setTimeout> | undefined;
  private droppedFrames = 0;
  /** The first system that has been queued since the game stopped to ask. */
  private delayedSystem: string | undefined;
  /** The notices that are given only once. */
  private readonly warnings = new Set<string>();

  constructor(private readonly host: SchedulerHost) {}

  /** Whether calls or events are waiting for a message from ecsctl. */
  get isWaiting(): boolean {
    return this.frames.first !== undefined || (this.isMuted && this.events.length > 0);
  }

  /** Starts a frame. It ends with the next one, or when the game returns to the event loop. */
  frame(dt: number): Frame {
    // A loop of turns is kept whole or dropped whole.
    const continuesLoop = this.open !== undefined && this.frames.isLast(this.open);
    this.closeFrame();
    this.lastFrameAt = performance.now();
    const frame: Frame = { dt: Number.isFinite(dt) ? dt : 0, beganAt: this.lastFrameAt, calls: [], next: 0 };
    this.open = frame;
    if (continuesLoop || this.frames.hasRoom(this.isPaused)) {
      this.frames.add(frame);
    } else {
      this.droppedFrames++;
    }
    queueMicrotask(() => {
      if (this.open === frame) {
        this.closeFrame();
      }
    });
    return frame;
  }

  /** Runs a system now, or queues it. If it runs now, what it throws reaches the caller. */
  system(name: string, run: () => unknown): void {
    if (this.isInSystem) {
      run();
      return;
    }
    const frame = this.open ?? this.frame(0);
    if (!this.latestCalls.has(name)) {
      const previous = frame.calls.at(-1);
      this.order.splice(previous === undefined ? 0 : this.order.indexOf(previous.name) + 1, 0, name);
    }
    const call = { name, run };
    frame.calls.push(call);
    this.latestCalls.set(name, call);
    this.advance(call);
    if (this.state === "asking" && frame.next < frame.calls.length) {
      this.delayedSystem ??= name;
    }
  }

  /** Runs `run` so that any system that it calls runs at once, and unrecorded. */
  unmarked<T>(run: () => T): T {
    const wasInSystem = this.isInSystem;
    this.isInSystem = true;
    try {
      return run();
    } finally {
      this.isInSystem = wasInSystem;
    }
  }

  /** Handles the request `run`. */
  start(plan: RunRequest): void {
    if (plan.from !== undefined) {
      this.frames.goBack(plan.from);
    }
    this.plan = plan;
    this.isMuted = false;
    if (plan.replay !== true) {
      this.reportDroppedFrames();
    }
    this.isPaused = plan.replay === true;

    if (this.failure !== undefined || (this.state === "asking" && this.events.length > 0)) {
      this.flush(); // The game stopped while ecsctl was reading.
    } else if (plan.system !== undefined) {
      this.runOutOfTurn(plan.system);
    } else {
      this.resume();
    }
  }

  /** Handles the request `continue`. */
  resume(): void {
    if (this.delayedSystem !== undefined && !this.isPaused) {
      this.warnOfDelay(this.delayedSystem);
    }
    this.delayedSystem = undefined;
    this.state = "running";
    this.advance();
    this.flush();
    this.repeatIfIdle();
  }

  /** Handles the request `hold`, up to its reply. */
  hold({ loose = false, paused = false }): void {
    clearTimeout(this.repeatTimer);
    this.isMuted = false;
    this.flush();
    this.isMuted = loose;
    if (!loose) {
      this.state = "held";
    }
    if (paused) {
      this.isPaused = true;
      this.delayedSystem = undefined;
    }
  }

  /** Runs every waiting call, because ecsctl has gone. */
  release(): void {
    clearTimeout(this.sendTimer);
    clearTimeout(this.repeatTimer);
    this.state = "held";
    this.open = undefined;
    for (let frame = this.frames.first; frame !== undefined; frame = this.frames.first) {
      frame.calls.slice(frame.next).forEach((call) => this.runQueued(call));
      this.frames.finishFirst();
    }
  }

  private closeFrame(): void {
    if (this.open === undefined) {
      return;
    }
    this.open = undefined;
    if (!this.isPaused && this.state === "running") {
      this.reportDroppedFrames();
    }
    this.advance();
    if (this.state === "running" && this.plan.lockstep !== true) {
      // A message for each frame would cost more than all else. A `hold` sends the events at once.
      this.sendTimer ??= setTimeout(() => this.flush(), sendDelay);
    } else {
      this.flush();
    }
    this.host.frameClosed();
  }

  /** Runs waiting calls for as long as the state allows. `direct` is the call that the game is making now. */
  private advance(direct?: Call): void {
    for (let frame = this.frames.first; frame !== undefined; frame = this.frames.first) {
      const call = frame.calls[frame.next];
      if (call === undefined) {
        if (frame === this.open || !this.endTick(frame)) {
          return;
        }
      } else if (this.state !== "running") {
        return;
      } else if (this.plan.disabled?.includes(call.name)) {
        frame.next++;
      } else {
        this.recordUnmarkedChanges(frame);
        if (this.state === "running") {
          frame.next++;
          this.runCall(call, frame.dt, call === direct);
        }
      }
    }
  }

  /** Records what unmarked code has changed. The game stops for that at most once in front of each call. */
  private recordUnmarkedChanges(frame: Frame): void {
    const event = { changes: this.scan() };
    if (Object.keys(event.changes).length === 0) {
      return;
    }
    this.events.push(event);
    if (frame.stoppedBefore !== frame.next && this.mustAsk(event)) {
      frame.stoppedBefore = frame.next;
      this.state = "asking";
    }
  }

  private runCall(call: Call, dt: number, isDirect: boolean): void {
    const start = performance.now();
    try {
      this.unmarked(isDirect ? call.run : () => this.runQueued(call));
    } finally {
      const seconds = (performance.now() - start) / 1000;
      const event = { system: call.name, dt, seconds, changes: this.scan() };
      this.events.push(event);
      if (this.mustAsk(event)) {
        this.state = "asking";
      }
    }
  }

  /** Runs a call whose caller has long returned, and so cannot be given an exception. */
  private runQueued(call: Call): void {
    try {
      call.run();
    } catch (error) {
      console.error(`the system ${call.name} threw:`, error);
      this.host.notify(`the system ${call.name} threw: ${messageOf(error)}`);
    }
  }

  private runOutOfTurn(name: string): void {
    const call = this.latestCalls.get(name);
    if (call === undefined) {
      this.refuse(`the game has not called ${name} since it was loaded or attached to; let it run one frame first`);
      return;
    }
    this.state = "asking";
    this.runCall(call, 0, false);
    this.flush();
  }

  /** Ends the tick of a frame that has no calls left, and returns false if that must wait. */
  private endTick(frame: Frame): boolean {
    const tickEnd = { endsTick: true, dt: frame.dt, changes: {} };
    const last = this.events.at(-1);
    if (last?.system !== undefined && last.endsTick !== true) {
      last.endsTick = true;
    } else if (this.state === "running") {
      this.events.push(tickEnd);
    } else {
      return false;
    }
    if (this.mustAsk(tickEnd)) {
      this.state = "asking";
    }
    this.frames.finishFirst();
    return true;
  }

  /** Reports whether a running game must stop after an event, until ecsctl has seen it. */
  private mustAsk(event: GameEvent): boolean {
    const { lockstep, guard } = this.plan;
    if (this.state !== "running" || lockstep !== true) {
      return false;
    }
    return guard === undefined || event.changes.reset === true || guard.some((trigger) => this.host.mayTrigger(trigger, event));
  }

  /** Scans while the game runs. A failure holds the game until ecsctl hangs up, and never reaches the game. */
  private scan(): Changes {
    try {
      return this.host.scan(this.plan.watch);
    } catch (error) {
      this.failure = messageOf(error);
      this.state = "held";
      return {};
    }
  }

  private flush(): void {
    clearTimeout(this.sendTimer);
    this.sendTimer = undefined;
    if (this.isMuted) {
      return;
    }
    const { events, failure } = this;
    this.events = [];
    this.failure = undefined;
    if (failure !== undefined) {
      this.host.send({ type: "error", error: failure });
    } else if (events.length > 0) {
      this.host.send({ type: "events", events, waiting: this.state === "asking" });
    }
  }

  private refuse(reason: string): void {
    this.state = "held";
    this.host.send({ type: "refused", error: reason });
  }

  /** Repeats the last frame if a step finds that no frames are coming, as in a hidden tab. */
  private repeatIfIdle(): void {
    clearTimeout(this.repeatTimer);
    if (this.plan.replay !== true || this.state !== "running" || this.frames.first !== undefined) {
      return;
    }
    const wait = this.lastFrameAt + repeatDelay - performance.now();
    if (wait > 0 && !isTabHidden()) {
      this.repeatTimer = setTimeout(() => this.repeatIfIdle(), wait);
    } else if (this.frames.repeatable === undefined) {
      this.refuse("the game has had no frame since it was loaded or attached to, so there is none to step through");
    } else {
      this.host.notify("no new frame came, so this tick repeats the game's last frame, with the same input");
      this.frames.repeat(this.frames.repeatable, 0);
      this.resume();
    }
  }

  private reportDroppedFrames(): void {
    if (this.droppedFrames > 0) {
      const frames = this.droppedFrames === 1 ? "1 frame" : `${this.droppedFrames} frames`;
      this.host.notify(`the game's systems skipped ${frames} while it was ${this.isPaused ? "paused" : "waiting for ecsctl"}`);
      this.droppedFrames = 0;
    }
  }

  private warnOfDelay(system: string): void {
    if (!this.warnings.has(system)) {
      this.warnings.add(system);
      this.host.notify(
        `${system} had to wait for a breakpoint's check or a script system, so it ran after the unmarked code that follows it; ` +
          "if that code depends on it, mark that code as a system too",
      );
    }
  }
}
