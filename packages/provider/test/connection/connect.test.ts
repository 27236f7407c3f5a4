import { isProviderError } from "@terramox/framework";
import { PveError } from "@terramox/pve-client";
import { startSimulator } from "@terramox/pve-simulator";
import { afterAll, describe, expect, test } from "vitest";
import { connect, explain } from "../../src/connection/index.js";

const sim = await startSimulator({ speed: Infinity });
afterAll(() => sim.close());
sim.access.addUser("ticket@pve", "ticket-password", {});

const reach = { endpoint: sim.endpoint, ca_certificate: sim.caCertificate };
const login = { username: sim.username, password: sim.password };
const token = { api_token: sim.apiToken };
const issued = await connect({ ...reach, ...login }, { env: {} }).client.request("POST", "/access/ticket", {
  username: "ticket@pve",
  password: "ticket-password",
});
const { ticket: auth_ticket, CSRFPreventionToken: csrf_prevention_token } = issued as Record<string, string>;
const ticket = { auth_ticket, csrf_prevention_token };

type Block = Parameters<typeof connect>[0];
const toEnv = (block: object) =>
  Object.fromEntries(Object.entries(block).map(([name, value]) => [`PROXMOX_VE_${name.toUpperCase()}`, String(value)]));

async function callerOf(block: Block, env: object) {
  await connect(block, { env: toEnv(env) }).client.cluster.version();
  return sim.requests.all().at(-1)?.caller;
}

function problemsOf(block: Block, env: object = {}) {
  try {
    connect(block, { env: toEnv(env) });
    return [];
  } catch (error) {
    return (error as AggregateError).errors
      .filter(isProviderError)
      .map(({ summary, detail, path }) => ({ summary, detail, path }));
  }
}

describe("credentials", () => {
  const tokenId = sim.apiToken.split("=")[0];

  test.each([
    ["a token beats the rest", { ...token, ...ticket, ...login }, {}, tokenId],
    ["a ticket beats a password", { ...ticket, ...login }, {}, "ticket@pve"],
    ["the same holds in the environment", {}, { ...token, ...ticket, ...login }, tokenId],
    ["a password in the block beats a token in the environment", login, token, "root@pam"],
    [
      "a user and a password may come from different places",
      { username: sim.username },
      { password: sim.password },
      "root@pam",
    ],
    ["an empty text is not set", { api_token: "" }, { api_token: "", ...login }, "root@pam"],
    ["a token may end in a newline", { api_token: `${sim.apiToken}\n` }, {}, tokenId],
  ])("%s", async (_, block, env, caller) => {
    expect(await callerOf(block, { ...reach, ...env })).toBe(caller);
  });
});

test("the block beats the environment, whose insecure does not undo the block's CA", async () => {
  const env = { endpoint: "nonsense", insecure: "TRUE", min_tls: "1.3", max_concurrent_requests: "2", ...token };
  await callerOf({ endpoint: sim.endpoint }, env);
  await expect(callerOf({ endpoint: sim.endpoint, insecure: false }, env)).rejects.toMatchObject({ code: "tls" });
  const other = await startSimulator({ cluster: "single", seed: 7 });
  const ca_certificate = other.caCertificate;
  await other.close();
  await expect(callerOf({ endpoint: sim.endpoint, ca_certificate }, env)).rejects.toMatchObject({ code: "tls" });
});

test("connecting makes no request", () => {
  sim.requests.clear();
  connect({ ...reach, ...login }, { env: {} });
  expect(sim.requests.all()).toEqual([]);
});

test("what is missing is named", () => {
  expect(problemsOf({}).map(({ summary }) => summary)).toEqual([
    "The Proxmox endpoint is not set",
    "The Proxmox credentials are not set",
  ]);
  expect(problemsOf({ ...reach, username: "root", password: "x" })).toMatchObject([
    { detail: expect.stringMatching(/realm/), path: ["username"] },
  ]);
});

test("every bad setting is reported at once, where it was set, and none is quoted", () => {
  const block = { endpoint: "https://root:hush@pve.test", api_token: "hush", tls_fingerprint: "hush" };
  const problems = problemsOf(block, {
    insecure: "hush",
    ca_certificate: "hush",
    min_tls: "hush",
    max_concurrent_requests: "hush",
  });
  expect(problems.map(({ summary, path }) => [summary, ...path])).toEqual([
    ["Invalid endpoint", "endpoint"],
    ["Invalid api_token", "api_token"],
    ["Invalid PROXMOX_VE_INSECURE"],
    ["Invalid PROXMOX_VE_CA_CERTIFICATE"],
    ["Invalid tls_fingerprint", "tls_fingerprint"],
    ["Invalid PROXMOX_VE_MIN_TLS"],
    ["Invalid PROXMOX_VE_MAX_CONCURRENT_REQUESTS"],
  ]);
  expect(problems.at(-1).detail).toMatch(/^It must be a whole number from 1/);
  expect(JSON.stringify(problems)).not.toMatch(/hush/);
});

describe("explain", () => {
  test("gives Proxmox's words, the end of the log, the way out and the task", () => {
    const task = {
      upid: "UPID:x",
      exitStatus: "VM is locked (backup)",
      log: ["trying", "TASK ERROR: VM is locked (backup)"],
    };
    expect(explain(new PveError("vm_locked", task.exitStatus, { lock: "backup", task })).split("\n\n")).toEqual([
      "VM is locked (backup)",
      "The task's log ends with:\n  trying",
      expect.stringMatching(/^Wait for the backup/),
      "Task: UPID:x",
    ]);
  });

  test.each([
    [
      new PveError("invalid_parameter", "Failed.", { parameters: { cores: "too few" } }),
      /^Failed\.\n {2}cores: too few$/,
    ],
    [
      new PveError("forbidden", "", { permission: { path: "/vms/1", privileges: ["A", "B"] } }),
      /Grant A or B on \/vms\/1/,
    ],
    [new PveError("forbidden", "", { call: "POST /nodes/pve/qemu" }), /pool_id/],
    [new PveError("root_only", "only root can set 'usb0' config for real devices"), /root@pam.*set mapping/],
    [new PveError("root_only", "only root can set 'args' config"), /not even one of root@pam\.$/],
    [new Error("plain"), /^plain$/],
  ])("%s", (error, text) => {
    expect(explain(error)).toMatch(text);
  });
});
