import { isPveError, type PveError, type PveErrorCode } from "@terramox/pve-client";

const LOG_LINES = 12;

const CHECK_ENDPOINT =
  "Check the provider's endpoint (or PROXMOX_VE_ENDPOINT). It looks like https://pve.example.com:8006, with the port.";

/** What a user can do about each kind of fault. */
const WAYS_OUT: { readonly [Code in PveErrorCode]?: string | ((error: PveError) => string) } = {
  unreachable: `${CHECK_ENDPOINT} If a proxy is set, check HTTPS_PROXY and NO_PROXY too.`,
  bad_response: `Something other than the Proxmox VE API may have answered, such as a reverse proxy. ${CHECK_ENDPOINT}`,
  tls: trustAdvice,
  unauthorized:
    "Proxmox does not accept the credentials. An api_token has the form USER@REALM!NAME=SECRET and may have expired; " +
    "a username includes its realm, as in root@pam; an auth_ticket lasts two hours.",
  forbidden: privilegeAdvice,
  root_only: rootAdvice,
  node_unreachable: "Check that the node is up, and that its name is spelled as in the cluster.",
  no_answer: "This request changes nothing, so it is safe to try again.",
  outcome_unknown: "Run a plan to see what has been done and what is left.",
  no_quorum: "The cluster has no quorum, and accepts no change until enough of its nodes are back.",
  vm_locked: lockAdvice,
  lock_timeout: "Other work on the node held a lock for too long. Try again, with a lower -parallelism if it recurs.",
  conflict: "Someone else changed it at the same time, and their change was not overwritten. Plan again.",
  protected: "Set protection = false and apply that first.",
  hotplug_failed: "The change stays pending, and takes effect when the VM is next started.",
  agent_not_running: "Check that qemu-guest-agent is installed and running in the guest.",
  agent_not_configured: "Set agent = { enabled = true }, and restart the VM.",
  not_implemented: "This release of Proxmox VE may be too old for the call.",
};

/** The detail of a diagnostic: Proxmox's own words, the end of the task's log, and the way out where we know it. */
export function explain(error: unknown): string {
  if (!isPveError(error)) return error instanceof Error ? error.message : String(error);
  const rejected = Object.entries(error.parameters).filter(([, text]) => !error.reason.includes(text));
  const wayOut = WAYS_OUT[error.code];
  const log = error.task?.log.filter((line) => line !== `TASK ERROR: ${error.task?.exitStatus}`) ?? [];
  const paragraphs = [
    [error.reason, ...rejected.map(([name, text]) => `  ${name}: ${text}`)].join("\n"),
    log.length > 0 && ["The task's log ends with:", ...log.slice(-LOG_LINES).map((line) => `  ${line}`)].join("\n"),
    typeof wayOut === "function" ? wayOut(error) : wayOut,
    error.task ? `Task: ${error.task.upid}` : error.call && `Request: ${error.call}`,
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}

/** The lock is that of the guest in the request's path, which for a clone is the source. */
function lockAdvice({ lock, call = "" }: PveError): string {
  const id = /\/(?:qemu|lxc)\/(\d+)/.exec(call)?.[1];
  const command = [call.includes("/lxc") ? "pct" : "qm", "unlock", id].filter(Boolean).join(" ");
  return `Wait for the ${lock} to end, or allow more time in timeouts. If no such task runs, "${command}" on the node removes the lock.`;
}

function trustAdvice({ fingerprint, kind }: PveError): string {
  if (fingerprint === undefined) return `${CHECK_ENDPOINT} If that is right, the server may not support min_tls.`;
  const shown = `Its SHA-256 fingerprint is\n  ${fingerprint}\nCompare that with the node's System > Certificates page.`;
  if (kind === "wrong_fingerprint") return `${shown} If the certificate was renewed, update tls_fingerprint.`;
  if (kind === "wrong_host_name") {
    return `${shown} Use a name or address in the endpoint that the certificate lists, or set tls_fingerprint alone.`;
  }
  return (
    `${shown} To trust it, set tls_fingerprint to that value, or ca_certificate to the contents of ` +
    "/etc/pve/pve-root-ca.pem. insecure = true turns the check off, and lets anyone in between read the credentials."
  );
}

function privilegeAdvice({ permission, call }: PveError): string {
  const tokens = "A token with privilege separation needs the permission itself, besides its user.";
  if (permission) return `Grant ${permission.privileges.join(" or ")} on ${permission.path}. ${tokens}`;
  // Where any of several rights would do, Proxmox names none.
  if (call?.endsWith("/download-url")) {
    return `A download needs Datastore.AllocateTemplate on the storage and Sys.AccessNetwork on the node. ${tokens}`;
  }
  if (/\/(qemu|lxc|clone)$/.test(call ?? "")) {
    const needs =
      "A new guest needs VM.Allocate on /vms, or on a pool that pool_id names, and a clone needs VM.Clone on its source.";
    return `${needs} ${tokens}`;
  }
  return `Proxmox does not say which privilege is missing. ${tokens}`;
}

function rootAdvice({ kind }: PveError): string {
  const login =
    'Only a login with username = "root@pam" and its password may do this. No API token may, not even one of root@pam.';
  if (kind !== "unmapped_device") return login;
  return `${login} A token can pass the device through by a resource mapping: create one under Datacenter > Resource Mappings, and set mapping.`;
}
