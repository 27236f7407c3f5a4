import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { WebUrl } from "../src/web.js";
import { failure, refuse, serve, UPID } from "./support/server.js";

const NO_WORKER = "got no worker upid - start worker failed";
const VM = "/nodes/pve/qemu/100";

/** Ends every task with `exitstatus`, and gives `log` as its log. */
function endingWith(exitstatus: string, log: string[] = []) {
  return ({ method, path }: { method: string; path: string }) => {
    if (method !== "GET") return UPID;
    return path.endsWith("/log") ? log.map((t) => ({ t })) : { status: "stopped", exitstatus };
  };
}

describe("whether a failed write may have acted", () => {
  test.each([
    [`${VM}/config`, 500, "VM is locked (backup)", false],
    [`${VM}/config`, 500, "checksum mismatch (file change by other user?)", false],
    [`${VM}/config`, 500, "can't lock file '/var/lock/qemu-server/lock-100.conf' - got timeout", false],
    [`${VM}/config`, 500, "can't lock file '/var/lock/pve-manager/pve-storage-local' - got timeout", true],
    [`${VM}/config`, 403, "Permission check failed (/storage/local, Datastore.AllocateSpace)", true],
    [`${VM}/config`, 500, "volume 'local:iso/a.iso' does not exist", true],
    [`${VM}/clone`, 403, "Permission check failed (/vms/100, VM.Clone)", false],
    [`${VM}/clone`, 400, "Parameter verification failed.", false],
    [`${VM}/clone`, 500, "words that no rule knows", true],
  ])("%s answered %i %s: %s", async (path, status, message, mayHaveActed) => {
    const client = (await serve((_, response) => refuse(response, status, message))).client();
    expect(await failure(client.request("POST", path))).toMatchObject({ reason: message, mayHaveActed });
    expect(await failure(client.request("GET", path))).toMatchObject({ mayHaveActed: false });
  });

  test.each([
    ["VM is locked (backup)", false],
    ["unexpected status", true],
    ["volume 'local:iso/a.iso' does not exist", true],
  ])("a task that ended with %s: %s", async (exitStatus, mayHaveActed) => {
    const client = (await serve(endingWith(exitStatus))).client();
    expect(await failure(client.vm("pve", 100).start())).toMatchObject({ mayHaveActed });
  });

  test("a write whose user Proxmox has lost may have acted, and the error keeps Proxmox's words", async () => {
    const client = (await serve((_, response) => refuse(response, 500, "user name not set"))).client();
    expect(await failure(client.request("POST", `${VM}/clone`))).toMatchObject({
      code: "outcome_unknown",
      reason: expect.stringContaining("user name not set"),
    });
  });

  test("Proxmox's words count in the status line too, and a proxy's page never does", async () => {
    const locked = (await serve((_, r) => void r.writeHead(500, "VM is locked (backup)").end())).client();
    expect(await failure(locked.request("POST", "/x"))).toMatchObject({ code: "vm_locked", mayHaveActed: false });
    const blocked = (await serve((_, r) => void r.writeHead(403).end("<h1>Blocked</h1>"))).client();
    expect(await failure(blocked.request("POST", "/x"))).toMatchObject({ code: "bad_response", mayHaveActed: true });
  });
});

describe("a worker that does not start", () => {
  test("is tried again", async () => {
    const { client, requests } = await serve((request, response) =>
      request.number < 3 ? refuse(response, 500, NO_WORKER) : endingWith("OK")(request),
    );
    await client().vm("pve", 100).start();
    expect(requests.map(({ method }) => method)).toEqual(["POST", "POST", "POST", "GET"]);
  });

  test.each(["/nodes/pve/qemu", "/nodes/pve/lxc", `${VM}/clone`])("may leave a config for %s", async (path) => {
    const { client, requests } = await serve((_, response) => refuse(response, 500, NO_WORKER));
    expect(await failure(client().request("POST", path))).toMatchObject({
      code: "task_not_started",
      mayHaveActed: true,
    });
    expect(requests).toHaveLength(1);
  });
});

describe("a busy proxy", () => {
  test("that answers 429 gets a write again, until the tries are used up", async () => {
    const { client, requests } = await serve(({ number }, r) => (number === 7 ? 1 : void r.writeHead(429).end()));
    expect(await client().request("POST", "/x")).toBe(1);
    const error = await failure(client().request("POST", "/x"));
    expect(error).toMatchObject({ code: "unreachable", status: 429, mayHaveActed: false });
    expect(requests).toHaveLength(7 + 8);
  });

  test.each([
    [429, "60"],
    [503, new Date(Date.now() + 100_000).toUTCString()],
  ])("that answers %i is left alone for its Retry-After", async (status, retryAfter) => {
    const { client, requests } = await serve((_, r) => void r.writeHead(status, { "Retry-After": retryAfter }).end());
    const stop = new AbortController();
    const pve = client({ log: () => void setTimeout(() => stop.abort(), 100) });
    expect((await failure(pve.request("GET", "/x", {}, stop))).code).toBe("aborted");
    expect(requests).toHaveLength(1);
  });

  test("that asks for an hour fails the call at once", async () => {
    const { client } = await serve((_, r) => void r.writeHead(429, { "Retry-After": "3600" }).end());
    expect((await failure(client().request("GET", "/x"))).reason).toMatch(/429 .* a pause of 3600 s/);
  });
});

describe.each([
  [`https://${"hush".repeat(200)}:hush@files.test/a.iso?hush`, "https://files.test/a.iso"],
  [" https://me:hush hush@files.test/a.iso?a b hush", "https://files.test/a.iso"],
  ["https://me:it's-hush@files.test/a.iso#hush", "https://files.test/a.iso"],
  ["https://hush:12/hush@files.test/a.iso", "the URL"],
  ["https://hush:#hush@files.test/a.iso", "the URL"],
  ["https://me:x@hush/hush@files.test/a.iso", "the URL"],
  ["https://me:hush/x hush@files.test/a.iso", undefined],
])("the secret URL %#", (url, shown) => {
  test("has a text form without its secrets", () => {
    const parsed = WebUrl.parse(url);
    expect(parsed?.toString()).toBe(shown);
    expect([JSON.stringify(parsed), inspect(parsed), parsed?.host].join()).not.toContain("hush");
  });

  test("stays out of what a download's task prints", async () => {
    const parsed = WebUrl.parse(url)?.reveal();
    const log = [`downloading ${url} to /a.iso`, `--12:00--  ${parsed?.href}`, `Resolving ${parsed?.hostname}...`];
    const client = (await serve(endingWith(`download failed: ${url}: Bad port number.`, log))).client();
    const lines: string[] = [];
    const options = { url, content: "iso", fileName: "a.iso", onLog: (line: string) => lines.push(line) } as const;
    const error = await failure(client.storage("pve", "local").download(options));
    expect(lines).toHaveLength(3);
    expect(inspect([error, lines], { depth: 9 })).not.toContain("hush");
  });
});
