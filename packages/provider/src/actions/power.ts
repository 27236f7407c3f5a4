import { bool, createDiagnostics, isDefined, string, validators } from "@terramox/attribute";
import { ProviderError } from "@terramox/framework";
import { provider } from "../connection/index.js";
import { hasAgent, type LiveVm } from "../vm/model/live.js";
import { vmAttributes, type VmState } from "../vm/model/schema.js";
import { waitForGuest } from "../vm/run/guest.js";
import { graceSeconds, shutDown, start, stop } from "../vm/run/power.js";
import { actOn, targetAttributes, type Target } from "./target.js";

const SHUTDOWN_SECONDS = 180;

export const power = provider.action({
  description:
    "Starts, shuts down, stops or reboots a VM, and waits until that has happened, also under HA. A `proxmox_vm` " +
    "that sets `power_state` undoes a start or a stop in its next apply. Needs Terraform 1.14.",
  schema: {
    ...targetAttributes,
    operation: string({
      required: true,
      validators: [validators.oneOf("start", "shutdown", "stop", "reboot")],
      description:
        "`shutdown` asks the guest, and `stop` cuts the power. `reboot` is a shutdown and a start, which applies " +
        "pending changes; it leaves a stopped VM stopped.",
    }),
    force: bool({
      optional: true,
      description:
        `Cuts the power of a guest that has not shut down within its \`startup.down_delay\`, or ${SHUTDOWN_SECONDS} ` +
        "seconds. Otherwise the action fails and the VM keeps running. The HA manager always forces. Defaults to false.",
    }),
    wait_for: {
      ...vmAttributes().wait_for,
      description:
        "What to wait for, through the guest agent, after a `start` or a `reboot`. A wait that runs out fails the action.",
    },
  },

  validate({ config: { operation, force, wait_for }, diagnostics }) {
    if (isDefined(wait_for) && (operation === "shutdown" || operation === "stop"))
      diagnostics.error("Invalid value", `After a ${operation} there is no guest to wait for.`, ["wait_for"]);
    if (force === true && (operation === "start" || operation === "stop"))
      diagnostics.error("Invalid value", "force counts only for a shutdown or a reboot.", ["force"]);
  },

  invoke(context) {
    const { operation, force, wait_for } = context.config;
    return actOn(context, operation === "shutdown" ? "shut down" : operation, async (target) => {
      if (operation === "shutdown") return switchOff(target, force ? "insist" : "ask");
      if (operation === "stop") return switchOff(target, "cut");

      const vm = await target.attempt((seen) => Promise.resolve(seen));
      if (operation === "reboot" && !vm.isRunning)
        return target.progress(`VM ${vm.id} is not running, and stays stopped`);
      if (wait_for !== null && !hasAgent(vm.config)) {
        const detail = "wait_for needs agent = { enabled = true }. The VM was left as it is.";
        throw new ProviderError(`VM ${vm.id} has no guest agent`, { detail, path: ["wait_for"] });
      }
      await (operation === "reboot" ? reboot(target, vm, force ? "insist" : "ask") : switchOn(target));
      if (wait_for !== null) await target.attempt((started) => awaitGuest(target, started, wait_for));
    });
  },
});

async function reboot(target: Target, { id }: LiveVm, manner: "ask" | "insist"): Promise<void> {
  const { signal, diagnostics } = target.operation;
  try {
    await switchOff(target, manner);
    await switchOn(target);
  } catch (error) {
    const detail = 'Its reboot was cut short, and a shutdown that has begun goes on. operation = "start" starts it.';
    if (signal.aborted) diagnostics.warning(`VM ${id} may be stopped`, detail);
    throw error;
  }
}

function switchOn(target: Target): Promise<void> {
  return target.attempt(async (vm) => {
    if (!vm.isRunning) {
      target.progress(`Starting VM ${vm.id} on ${vm.node}`);
      target.note(await start(target.operation, vm));
    } else {
      const { client, signal } = target.operation;
      if ((await client.vm(vm.node, vm.id).status({ signal })).qmpStatus === "paused") {
        throw new ProviderError(`VM ${vm.id} is paused`, { detail: "It was left as it is. Resume it in Proxmox." });
      }
    }
    target.progress(`VM ${vm.id} is running`);
  });
}

function switchOff(target: Target, manner: "ask" | "insist" | "cut"): Promise<void> {
  const { operation, limitMs } = target;
  const { client, signal } = operation;
  return target.attempt(async (vm) => {
    if (vm.isRunning) {
      const api = client.vm(vm.node, vm.id);
      const { isManaged } = (await api.status({ signal })).ha;
      const seconds = graceSeconds(vm, SHUTDOWN_SECONDS, limitMs);
      target.progress(`${manner === "cut" ? "Stopping" : "Shutting down"} VM ${vm.id} on ${vm.node}`);
      if (manner === "cut") await stop(operation, vm, isManaged);
      else if (manner === "insist" || isManaged) target.note(await shutDown(operation, vm, seconds));
      else target.note(await api.shutdown({ timeoutSeconds: seconds, signal }));
    }
    target.progress(`VM ${vm.id} is stopped`);
  });
}

/** What a resource only warns of is an error here: the next VM of a group must not go down before this one is up. */
async function awaitGuest(target: Target, vm: LiveVm, wanted: NonNullable<VmState["wait_for"]>): Promise<void> {
  target.progress(`Waiting for the guest of VM ${vm.id}`);
  const diagnostics = createDiagnostics();
  await waitForGuest({ ...target.operation, diagnostics }, vm, wanted);
  const [problem] = diagnostics.all;
  if (problem !== undefined) throw new ProviderError(problem.summary, { detail: problem.detail, path: ["wait_for"] });
  target.progress(`The guest of VM ${vm.id} is up`);
}
