import { blockedDrives, RESTART_FIRST } from "./blocked.js";
import { updateBody } from "./body.js";
import { doomedBy } from "./removals.js";
import { write, type Situation, type Step } from "./step.js";

/** The main request. */
export function configure(situation: Situation): Step[] {
  const { vm, subject, diagnostics } = situation;
  const { body, origins } = updateBody(situation);
  for (const { slot, holder, what } of blockedDrives(vm, body)) {
    const detail = `${what} stays in ${holder} until the VM restarts. ${RESTART_FIRST}`;
    diagnostics.error(`${slot} of ${subject} cannot be attached yet`, detail, origins.get(slot));
  }
  return write("configure", body, origins, doomedBy(situation, body));
}
