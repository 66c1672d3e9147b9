import type { Position } from "./protocol.js";

/** One call of a marked system. */
export interface Call {
  readonly name: string;
  readonly run: () => unknown;
}

/** The calls that the game made in one frame. They make up one tick. */
export interface Frame {
  readonly dt: number;
  /** When the game began the frame, by `performance.now`. */
  readonly beganAt: number;
  readonly calls: Call[];
  /** The index of the call that runs next. */
  next: number;
  /** The index of the call in front of which the game last stopped for changes by unmarked code. */
  stoppedBefore?: number;
}

/** How many frames can always wait. */
const minWaitingFrames = 4;
/** How far a game that is not paused may fall behind before it loses frames, in milliseconds. */
const maxLag = 250;
/** How many finished frames are kept, so that the game can go back into the middle of one. */
const maxPastFrames = 256;

/** The frames that have not run to their end, and the latest that have. */
export class FrameQueue {
  /** The number of ticks that have ended since ecsctl attached. */
  ticks = 0;
  /** The frame that a step runs again if no new one comes. */
  repeatable: Frame | undefined;

  private readonly waiting: Frame[] = [];
  private readonly past: Frame[] = [];

  /** The frame that runs next. */
  get first(): Frame | undefined {
    return this.waiting[0];
  }

  /** Reports whether a new frame may wait, or must be dropped. */
  hasRoom(isPaused: boolean): boolean {
    if (this.waiting.length < minWaitingFrames) {
      return true;
    }
    return !isPaused && performance.now() - this.waiting[0]!.beganAt < maxLag;
  }

  isLast(frame: Frame): boolean {
    return this.waiting.at(-1) === frame;
  }

  add(frame: Frame): void {
    this.waiting.push(frame);
  }

  /** Ends the tick of the first frame. */
  finishFirst(): void {
    const frame = this.waiting.shift()!;
    this.ticks++;
    this.repeatable = frame;
    this.past.push(frame);
    if (this.past.length > maxPastFrames) {
      this.past.shift();
    }
  }

  /** Puts a frame in front of the others, to run again from one of its calls. */
  repeat({ dt, calls }: Frame, next: number): void {
    this.waiting.unshift({ dt, calls, next, beganAt: performance.now() });
  }

  /** Makes the game continue from an earlier point. A tick that is under way there keeps its old calls. */
  goBack({ ticksBack, after }: Position): void {
    const started = (this.first?.next ?? 0) > 0 ? this.waiting.shift() : undefined;
    const undone = ticksBack > 0 ? this.past.splice(-ticksBack) : [];
    const frame = undone[0] ?? started ?? this.repeatable;
    this.ticks -= ticksBack;
    this.repeatable = frame;
    if (frame === undefined) {
      return;
    }
    if (after !== undefined) {
      const ran = frame.calls.slice(0, frame.next);
      this.repeat(frame, ran.findLastIndex((call) => call.name === after) + 1);
    } else if (frame === started) {
      this.repeat(frame, 0);
    }
  }
}
