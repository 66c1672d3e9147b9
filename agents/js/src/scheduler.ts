import type { Changes, GameEvent, Position, RunRequest, Watch } from "./protocol.js";

/** One call of a marked system. */
interface Call {
  readonly name: string;
  readonly run: () => unknown;
}

/** The calls that the game made in one frame. They make up one tick. */
interface Frame {
  readonly dt: number;
  readonly calls: Call[];
  /** The index of the call that runs next. */
  next: number;
}

/** What a scheduler needs from its session. */
export interface SchedulerHost {
  /** Returns the changes to the watched data. It never throws. */
  scan(watch: Watch): Changes;
  send(events: GameEvent[], waiting: boolean): void;
  /** Is called whenever the game has finished a frame's calls. */
  frameClosed(): void;
}

/** The most frames that wait while the game is held. Later ones are dropped. */
const maxWaitingFrames = 4;
/** How many finished frames are kept, so that the game can go back into the middle of one. */
const maxPastFrames = 256;
/** How long a step waits for a frame before it runs the last one again, in milliseconds. */
const replayDelay = 200;

/**
 * Runs the game's marked systems as ecsctl allows. JavaScript cannot block, so a system that may
 * not run yet is queued, and runs later from the handler of ecsctl's message.
 */
export class Scheduler {
  /** The names of the systems, in running order. */
  readonly order: string[] = [];
  /** The number of ticks that have ended since ecsctl attached. */
  ticks = 0;

  private readonly latestCalls = new Map<string, Call>();
  private readonly waiting: Frame[] = [];
  private readonly past: Frame[] = [];
  /** The frame to which the game is still adding calls. */
  private open: Frame | undefined;
  /** The frame that a step runs again if no new one comes. */
  private replayable: Frame | undefined;
  private lastFrameAt = performance.now();
  private replayTimer: ReturnType<typeof setTimeout> | undefined;

  /** The request under which the game runs, or undefined while it is held. */
  private plan: RunRequest | undefined;
  private awaitsVerdict = false;
  /** Set once the game has stopped for its own changes in front of the next system. */
  private stoppedForOutside = false;
  private isInSystem = false;
  private events: GameEvent[] = [];

  constructor(private readonly host: SchedulerHost) {}

  /** Starts a frame. It ends with the next one, or when the game returns to the event loop. */
  frame(dt: number): Frame {
    this.closeFrame();
    const frame: Frame = { dt: Number.isFinite(dt) ? dt : 0, calls: [], next: 0 };
    this.open = frame;
    this.lastFrameAt = performance.now();
    if (this.waiting.length < maxWaitingFrames) {
      this.waiting.push(frame);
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
    const { calls } = this.open ?? this.frame(0);
    if (!this.latestCalls.has(name)) {
      const previous = calls.at(-1);
      this.order.splice(previous === undefined ? 0 : this.order.indexOf(previous.name) + 1, 0, name);
    }
    const call = { name, run };
    calls.push(call);
    this.latestCalls.set(name, call);
    this.advance(call);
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

  start(plan: RunRequest): void {
    if (plan.from !== undefined) {
      this.goBack(plan.from);
    }
    this.plan = plan;
    if (plan.system === undefined) {
      this.resume();
      return;
    }
    const call = this.latestCalls.get(plan.system);
    if (call === undefined) {
      throw new Error(`the game has not yet called the system ${plan.system}`);
    }
    this.runCall(call, 0, plan.watch, false);
    this.awaitsVerdict = true;
    this.flush();
  }

  /** Goes on after a verdict. */
  resume(): void {
    this.awaitsVerdict = false;
    this.advance();
    this.flush();
    this.scheduleReplay();
  }

  hold(): void {
    this.plan = undefined;
    clearTimeout(this.replayTimer);
  }

  /** Runs every waiting call, because ecsctl has gone. */
  release(): void {
    this.hold();
    this.open = undefined;
    for (const frame of this.waiting.splice(0)) {
      frame.calls.slice(frame.next).forEach(runQueued);
      this.ticks++;
    }
  }

  private closeFrame(): void {
    if (this.open === undefined) {
      return;
    }
    this.open = undefined;
    this.advance();
    this.flush();
    this.host.frameClosed();
  }

  /** Runs waiting calls for as long as the plan allows. `direct` is the call that the game is making now. */
  private advance(direct?: Call): void {
    for (let frame = this.waiting[0]; frame !== undefined; frame = this.waiting[0]) {
      const call = frame.calls[frame.next];
      if (call === undefined) {
        if (frame === this.open || !this.endTick(frame)) {
          return;
        }
      } else if (this.plan === undefined || this.awaitsVerdict) {
        return;
      } else if (this.plan.disabled?.includes(call.name)) {
        frame.next++;
      } else if (!this.stopsForOutsideChanges(this.plan)) {
        frame.next++;
        this.awaitsVerdict = this.plan.lockstep === true;
        this.runCall(call, frame.dt, this.plan.watch, call === direct);
      }
    }
  }

  /** Reports what unmarked code has changed, and returns whether the game must wait for a verdict on it. */
  private stopsForOutsideChanges(plan: RunRequest): boolean {
    const changes = this.host.scan(plan.watch);
    if (Object.keys(changes).length > 0) {
      this.events.push({ changes });
      this.awaitsVerdict = plan.lockstep === true && !this.stoppedForOutside;
    }
    this.stoppedForOutside = this.awaitsVerdict;
    return this.awaitsVerdict || this.plan === undefined;
  }

  private runCall(call: Call, dt: number, watch: Watch, isDirect: boolean): void {
    const start = performance.now();
    try {
      this.unmarked(isDirect ? call.run : () => runQueued(call));
    } finally {
      const seconds = (performance.now() - start) / 1000;
      this.events.push({ system: call.name, dt, seconds, changes: this.host.scan(watch) });
    }
  }

  /** Ends the tick of a frame that has no calls left, and returns false if that must wait. */
  private endTick(frame: Frame): boolean {
    const last = this.events.at(-1);
    if (last?.system !== undefined && last.endsTick !== true) {
      last.endsTick = true;
    } else if (this.plan === undefined || this.awaitsVerdict) {
      return false;
    } else {
      this.events.push({ endsTick: true, dt: frame.dt, changes: {} });
      this.awaitsVerdict = this.plan.lockstep === true;
    }
    this.waiting.shift();
    this.ticks++;
    this.replayable = frame;
    this.past.push(frame);
    if (this.past.length > maxPastFrames) {
      this.past.shift();
    }
    return true;
  }

  private flush(): void {
    if (this.events.length > 0) {
      const { events } = this;
      this.events = [];
      this.host.send(events, this.awaitsVerdict);
    }
  }

  /** Runs the last frame again if a step finds that no frames are coming, as in a hidden tab. */
  private scheduleReplay(): void {
    clearTimeout(this.replayTimer);
    const frame = this.replayable;
    if (this.plan?.replay !== true || this.awaitsVerdict || this.waiting.length > 0 || frame === undefined) {
      return;
    }
    const wait = this.lastFrameAt + replayDelay - performance.now();
    if (wait > 0) {
      this.replayTimer = setTimeout(() => this.scheduleReplay(), wait);
      return;
    }
    this.waiting.push({ ...frame, next: 0 });
    this.resume();
  }

  /** Makes the game continue from an earlier point, with the calls that it made at that time. */
  private goBack({ ticksBack, after }: Position): void {
    const started = (this.waiting[0]?.next ?? 0) > 0 ? this.waiting.shift() : undefined;
    const undone = ticksBack > 0 ? this.past.splice(-ticksBack) : [];
    const frame = undone[0] ?? started ?? this.replayable;
    this.ticks -= ticksBack;
    this.replayable = frame;
    if (frame === undefined) {
      return;
    }
    if (after !== undefined) {
      const ran = frame.calls.slice(0, frame.next);
      this.waiting.unshift({ ...frame, next: ran.findLastIndex((call) => call.name === after) + 1 });
    } else if (frame === started) {
      this.waiting.unshift({ ...frame, next: 0 });
    }
  }
}

/** Runs a call whose caller has long returned, so that an exception has nowhere to go but the console. */
function runQueued(call: Call): void {
  try {
    call.run();
  } catch (error) {
    console.error(`the system ${call.name} threw:`, error);
  }
}
