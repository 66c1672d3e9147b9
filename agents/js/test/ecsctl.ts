import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

/** The ecsctl binary, if the environment names one. */
export const binary = process.env.ECSCTL_TEST_BINARY;

/** Gives this process and its children their own sockets and state, and returns the folder. */
export function isolate(): string {
  const folder = mkdtempSync(join(tmpdir(), "ecs"));
  Object.assign(process.env, { ECSCTL_DIR: join(folder, "s"), XDG_STATE_HOME: folder, ECSCTL_BEVY: "" });
  return folder;
}

/** Waits until a condition holds, for at most 30 seconds. */
export async function until(condition: () => boolean | Promise<boolean>, describe: () => string): Promise<void> {
  const deadline = Date.now() + 30_000;
  while (!(await condition())) {
    if (Date.now() > deadline) {
      throw new Error(`timed out: ${describe()}`);
    }
    await setTimeout(20);
  }
}

/** A running ecsctl that takes commands from a pipe. */
export class Ecsctl {
  readonly process: ChildProcessWithoutNullStreams;
  private output = "";
  private commands = 0;

  constructor(...args: string[]) {
    this.process = spawn(binary ?? "ecsctl", args);
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream.on("data", (chunk: Buffer) => (this.output += chunk.toString()));
    }
  }

  /** Runs commands, and returns what they printed. */
  async run(commands: string): Promise<string> {
    const mark = `done ${++this.commands}`;
    this.process.stdin.write(`${commands}\n"done " + "${this.commands}"\n`);
    await until(() => this.output.includes(mark), () => `${commands} printed ${this.output}`);
    const { output } = this;
    this.output = "";
    return output;
  }
}
