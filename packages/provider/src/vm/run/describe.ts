import type { Path } from "@terramox/attribute";
import type { Step } from "../decide/step.js";

/** What a step does, in words that the VM's name follows. */
export function verbOf(step: Step): string {
  if (step.kind === "resize" || step.kind === "move") return `${step.kind} ${step.slot} of`;
  const verbs = {
    write: "update",
    park: "update",
    migrate: "migrate",
    "shut-down": "shut down",
    start: "start",
    pool: "change the pool of",
    "regenerate-cloud-init": "rebuild the cloud-init drive of",
    "convert-to-template": "make a template of",
  };
  return verbs[step.kind];
}

/** The attributes that a step is made for. */
export function originsOf(step: Step): ReadonlyMap<string, Path> {
  if (step.kind === "write") return step.origins;
  if ("path" in step) return new Map([[step.slot, step.path]]);
  const attribute = { migrate: "node_name", pool: "pool_id", "convert-to-template": "template" };
  return new Map(
    Object.entries(attribute)
      .filter(([kind]) => kind === step.kind)
      .map(([kind, name]) => [kind, [name]]),
  );
}
