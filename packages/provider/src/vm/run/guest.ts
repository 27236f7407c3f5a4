import { parseDuration } from "@terramox/attribute";
import { isPveError } from "@terramox/pve-client";
import { explain } from "../../connection/explain.js";
import type { Operation } from "../cluster/operation.js";
import { Patience } from "../cluster/patience.js";
import { lastSeen, toAddresses, type Addresses } from "../model/addresses.js";
import { hasAgent, type LiveVm } from "../model/live.js";
import type { VmState } from "../model/schema.js";

const DEFAULT_WAIT = "5m";
/** Proxmox itself gives a silent agent 3 s. */
const QUESTION_MS = 5000;

/** Asks the agent once. While it does not answer, the addresses that were last seen stand. */
export async function readAddresses(operation: Operation, vm: LiveVm, prior: Addresses | null): Promise<Addresses> {
  if (!vm.isRunning || !hasAgent(vm.current)) return lastSeen(vm.config, null);
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), QUESTION_MS);
  try {
    return toAddresses(
      inEffect(vm),
      await operation.client.vm(vm.node, vm.id).agent.interfaces({ signal: controller.signal }),
    );
  } catch (error) {
    if (isPveError(error, "forbidden") && operation.directory.isFirstMention("agent")) {
      operation.diagnostics.warning(`The addresses of VM ${vm.id} cannot be read`, explain(error));
    }
    return lastSeen(vm.config, prior);
  } finally {
    clearTimeout(timer);
  }
}

/** The slots that the VM will have, with the MACs that the guest sees now. */
function inEffect({ config, current }: LiveVm): LiveVm["config"] {
  return Object.fromEntries(Object.entries(config).map(([key, text]) => [key, current[key] ?? text]));
}

/** Waits for what `wait_for` names. It never fails: an error in a create would taint a VM that is merely slow. */
export async function waitForGuest(
  operation: Operation,
  vm: LiveVm,
  wanted: NonNullable<VmState["wait_for"]>,
): Promise<Addresses | undefined> {
  const limit = wanted.timeout ?? DEFAULT_WAIT;
  const controller = new AbortController();
  const timer = setTimeout(
    () => controller.abort(new Error(`The wait ran out after ${limit}.`)),
    Math.min(parseDuration(limit) ?? 0, 2 ** 31 - 1),
  );
  const waiting = { ...operation, signal: AbortSignal.any([operation.signal, controller.signal]) };
  let addresses: Addresses | undefined;
  try {
    if (wanted.cloud_init === true) await awaitCloudInit(waiting, vm);
    if (wanted.ip !== null) {
      const families =
        wanted.ip === "both" ? (["ipv4", "ipv6"] as const) : ([wanted.ip === "ipv6" ? "ipv6" : "ipv4"] as const);
      await poll(
        waiting,
        `The guest has reported no ${families.join(" and ")} address on any of its network cards.`,
        async () => {
          const seen = (addresses = toAddresses(
            vm.config,
            await waiting.client.vm(vm.node, vm.id).agent.interfaces({ signal: waiting.signal }),
          ));
          return (
            families.every((family) =>
              Object.values(seen[`${family}_addresses`] ?? {}).some((list) => list.length > 0),
            ) || undefined
          );
        },
      );
    }
  } catch (error) {
    operation.diagnostics.warning(
      `Stopped waiting for VM ${vm.id}`,
      `${explain(error)}\n\nThe VM is running, and is in the state.`,
      ["wait_for"],
    );
  } finally {
    clearTimeout(timer);
  }
  return addresses;
}

async function awaitCloudInit(operation: Operation, { node, id }: LiveVm): Promise<void> {
  const { agent } = operation.client.vm(node, id);
  const { signal } = operation;
  let pid: number | undefined;
  const result = await poll(operation, "Cloud-init has not finished in the guest.", async () => {
    // A guest that reboots forgets the command, and a finished one can be read only once.
    const running = pid ?? (await agent.exec(["cloud-init", "status", "--wait"], { signal }));
    pid = undefined;
    const status = await agent.execStatus(running, { signal });
    pid = running;
    return status.hasExited ? status : undefined;
  });
  if (result.exitCode === 0) return;
  const said = `${result.stdout}\n${result.stderr}`.replace(/^\.+/, "").trim().slice(-1000);
  operation.diagnostics.warning(
    `Cloud-init reported errors in VM ${id}`,
    `${said}\n\nSee /var/log/cloud-init-output.log in the guest.`,
    ["wait_for"],
  );
}

/** Goes on while the agent is silent. A missing privilege or agent will not mend itself, and ends the wait at once. */
async function poll<T>({ signal }: Operation, unmet: string, ask: () => Promise<T | undefined>): Promise<T> {
  const patience = new Patience(signal);
  let obstacle: unknown = unmet;
  for (;;) {
    try {
      const answer = await ask();
      if (answer !== undefined) return answer;
      obstacle = unmet;
    } catch (error) {
      if (isPveError(error, "forbidden", "unauthorized", "agent_not_configured")) throw error;
      if (!signal.aborted) obstacle = error;
    }
    await patience.wait(obstacle);
  }
}
