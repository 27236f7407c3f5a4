import type { Armed, Fault, FaultKind, SeenRequest } from "@terramox/pve-simulator";
import type { Stage } from "./stage.js";

/** Something that goes wrong at the `nth` request from now. */
export interface Mishap {
  readonly name: string;
  /** A read takes no lock, starts no task and does no work that could come late. */
  readonly onlyWrites?: true;
  readonly arm: (stage: Stage, nth: number) => Armed;
}

/** Longer than the client's retries, and than the provider's last look after them. */
const OUTAGE = 12;
/** So long that only advancing the clock gets there. */
const LATE_MS = 600_000;

const inject =
  (fault: Fault | FaultKind): Mishap["arm"] =>
  ({ sim }, nth) =>
    sim.faults.inject(fault, { nth });

export const MISHAPS: readonly Mishap[] = [
  { name: "refused connection", arm: inject("refused") },
  { name: "lost request", onlyWrites: true, arm: inject("reset") },
  { name: "lost answer", arm: inject("dropped-answer") },
  { name: "596", arm: inject("timeout") },
  {
    name: "596 before the work",
    onlyWrites: true,
    // The work is done at the worst time that can be guarded against: after the provider has looked, as its repeat arrives.
    arm({ sim }, nth) {
      const isWrite = ({ method }: SeenRequest) => method !== "GET";
      sim.requests.after({ nth: nth + 1 }, () =>
        sim.requests.before({ when: isWrite }, () => sim.clock.advance(LATE_MS)),
      );
      return sim.faults.inject({ kind: "timeout", completesAfter: LATE_MS }, { nth });
    },
  },
  { name: "403", arm: inject({ kind: "answer", status: 403, reason: "Permission check failed" }) },
  { name: "lock timeout", onlyWrites: true, arm: inject("lock-timeout") },
  { name: "failed task", onlyWrites: true, arm: inject("failed-task") },
  { name: "expired ticket", arm: inject("expired-ticket") },
  { name: "StopProvider", arm: ({ sim, core }, nth) => sim.requests.after({ nth }, () => core.stop()) },
  {
    name: "lost answer and an outage",
    arm({ sim }, nth) {
      sim.faults.inject("node-down", { nth: nth + 1, times: OUTAGE });
      return sim.faults.inject("dropped-answer", { nth });
    },
  },
];
