import type { CallOptions } from "../options.js";
import type { Session } from "../session/session.js";
import { waitForTask, type TaskOptions, type TaskResult } from "./task-wait.js";
import { readLog, readStatus, stopTask, type TaskStatus } from "./tasks.js";

/** A task that is known by its UPID. */
export class Task {
  readonly #session: Session;
  readonly upid: string;

  constructor(session: Session, upid: string) {
    this.#session = session;
    this.upid = upid;
  }

  /** Resolves when it has ended with `OK` or with warnings. Failed polls are repeated. */
  wait(options?: Omit<TaskOptions, "onStart">): Promise<TaskResult> {
    return waitForTask(this.#session, this.upid, options);
  }

  async status(options?: CallOptions): Promise<TaskStatus> {
    const { isRunning, exitStatus } = await readStatus(this.#session, this.upid, options);
    return { isRunning, exitStatus: exitStatus && this.#session.redact(exitStatus) };
  }

  /** `limit` lines (default: 50) from line `start`, counted from 0. */
  async log(options: CallOptions & { readonly start?: number; readonly limit?: number } = {}): Promise<string[]> {
    const { lines } = await readLog(this.#session, this.upid, options);
    return lines.map((line) => this.#session.redact(line));
  }

  /** Asks it to stop, and does not wait for that. */
  stop(options?: CallOptions): Promise<void> {
    return stopTask(this.#session, this.upid, options);
  }
}
