import { carryOut } from "./before.js";
import { differences, type Comparison } from "./compare.js";
import { GeneratedValues } from "./generated.js";
import { isObject, type Json, type Recording, type Step } from "./recording.js";
import { Session } from "./session.js";
import type { Answer } from "./wire.js";

/** The differences of each step that has some, by the step's index. */
export type Mismatches = Map<number, string[]>;

/** The lines of a task's log that a client reads: warnings, and the causes that an exit status leaves out. */
const READ_BY_CLIENTS = /^WARN: |^TASK |^\S+ \S+ (ERROR|can't migrate|\[\w+\] (?!Formatting))/;

const dataOf = (body: Json): Json | undefined => (isObject(body) ? body.data : undefined);

/** Whether the recorder marked the outcome of a step, or of the write that a read follows, as varying. */
function varies(steps: Step[], index: number): boolean {
  const [previous, step] = [steps[index - 1], steps[index]];
  if (/varies|varying|races/.test(step?.note ?? "")) return true;
  return step?.method === "GET" && !step.before && previous !== undefined && varies(steps, index - 1);
}

async function taskDifferences(session: Session, step: Step, upid: string, how: Comparison): Promise<string[]> {
  await session.finish(upid);
  const node = upid.split(":")[1] ?? "";
  const read = async (what: string, params = {}): Promise<Json | undefined> => {
    const path = `/nodes/${node}/tasks/${encodeURIComponent(upid)}/${what}`;
    return dataOf((await session.send({ as: "root@pam", method: "GET", path, params, via: node })).body);
  };
  const status = await read("status");
  const log = await read("log", { limit: 0 });
  const lines = Array.isArray(log) ? log.map((line) => (isObject(line) ? String(line.t) : "")) : [];
  const relevant = (all: string[] = []): string => all.filter((line) => READ_BY_CLIENTS.test(line)).join("\n");
  const outcome = differences(step.task?.exitstatus, isObject(status) ? status.exitstatus : undefined, "task", how);
  return outcome.length > 0 ? outcome : differences(relevant(step.task?.log), relevant(lines), "log", how);
}

function answerDifferences(step: Step, answer: Answer, how: Comparison): string[] {
  if (step.status !== answer.status) {
    const brief = ({ status, reason, body }: Step | Answer): string =>
      `${status} ${reason} ${isObject(body) && body.errors ? JSON.stringify(body.errors) : ""}`;
    return [`expected ${brief(step)}, got ${brief(answer)}`];
  }
  const body = differences(step.body, answer.body, "body", how);
  if (body.length > 0) return body;
  return [
    ...differences(step.reason, answer.reason, "reason", how),
    ...differences(step.rawBody ?? null, answer.rawBody ?? null, "rawBody", how),
  ];
}

/** Sends a recording's steps to a fresh simulator over HTTPS, and compares the answers. */
export async function replay(recording: Recording, seed = 1): Promise<Mismatches> {
  const session = await Session.start(recording, seed);
  const values = new GeneratedValues();
  const mismatches: Mismatches = new Map();
  try {
    for (const [index, step] of recording.steps.entries()) {
      const how = { values, varies: varies(recording.steps, index), listsTasks: step.path.endsWith("/tasks") };
      if (step.before) await carryOut(session, step.before);
      const params = Object.fromEntries(
        Object.entries(step.params).map(([key, value]) => [key, values.toSend(value, key)]),
      );
      const answer = await session.send({ ...step, path: values.pathToSend(step.path), params });
      const found = answerDifferences(step, answer, how);
      const upid = dataOf(answer.body);
      if (step.task && typeof upid === "string") found.push(...(await taskDifferences(session, step, upid, how)));
      if (found.length > 0) mismatches.set(index, found);
    }
  } finally {
    await session.close();
  }
  return mismatches;
}

/** A step and its differences, for a person to read. */
export function describeMismatch({ name, steps }: Recording, index: number, found: string[]): string {
  const { method, path, params } = steps[index] ?? {};
  return [`${name}#${index} ${method} ${path} ${JSON.stringify(params).slice(0, 200)}`, ...found].join("\n    ");
}
