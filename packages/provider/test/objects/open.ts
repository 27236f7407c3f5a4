import { onTestFinished } from "vitest";
import { isReal, openTarget } from "../support/target.js";
import { terraform } from "../support/terraform.js";

/** A target, and a workspace whose resources are destroyed before the target's guests. */
export async function open() {
  const target = await openTarget();
  onTestFinished(() => target.close());
  const tf = await terraform(target.provider(), { audited: target.sim });
  onTestFinished(async () => void (isReal && (await tf.destroy({ allowFailure: true }))));
  return { ...target, tf };
}
