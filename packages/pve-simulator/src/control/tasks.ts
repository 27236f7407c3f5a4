import type { Cluster } from "../cluster/cluster.js";
import type { Task } from "../tasks/task.js";

/** A task that has started. Times are milliseconds on the simulator's clock. */
export interface TaskRecord {
  readonly upid: string;
  readonly node: string;
  /** Such as `qmclone` or `qmstart`. */
  readonly type: string;
  /** Most often a VM's ID. For a clone it is the source's. */
  readonly id: string;
  readonly user: string;
  readonly startedAt: number;
  /** Absent while it runs, as is `exitStatus`. */
  readonly endedAt: number | undefined;
  readonly exitStatus: string | undefined;
  readonly log: readonly string[];
}

/** The tasks of all nodes. */
export interface TaskControls {
  /** Oldest first. */
  all(type?: string): TaskRecord[];
  /** Makes the next `times` tasks of a type fail instead of doing their work, whoever starts them. */
  fail(type: string, message: string, times?: number): void;
  /** Resolves once no task runs. */
  idle(): Promise<void>;
}

/** `otherFailure` is asked first whether a task is to fail. */
export function createTaskControls({ tasks, clock }: Cluster, otherFailure: () => string | undefined): TaskControls {
  const times = new WeakMap<Task, { startedAt: number; endedAt?: number }>();
  const failures = new Map<string, { message: string; left: number }>();
  tasks.started = (task) => {
    const startedAt = clock.now();
    times.set(task, { startedAt });
    void task.done.then(() => times.set(task, { startedAt, endedAt: clock.now() }));
  };
  tasks.failure = ({ type }) => {
    const ordered = failures.get(type);
    return otherFailure() ?? (ordered && ordered.left-- > 0 ? ordered.message : undefined);
  };
  const record = (task: Task): TaskRecord => {
    const { startedAt = 0, endedAt } = times.get(task) ?? {};
    return { ...task.identity, upid: task.upid, startedAt, endedAt, exitStatus: task.exitStatus, log: [...task.lines] };
  };
  return {
    all: (type) =>
      tasks
        .all()
        .reverse()
        .filter(({ identity }) => identity.type === (type ?? identity.type))
        .map(record),
    fail: (type, message, left = 1) => void failures.set(type, { message, left }),
    async idle() {
      while (tasks.running.size > 0) await Promise.all([...tasks.running].map(({ done }) => done));
    },
  };
}
