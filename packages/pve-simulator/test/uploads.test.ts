import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { expect, it } from "vitest";
import { dataOf, simulate, withToken } from "./harness.js";

const upload = (content: string, filename: string, bytes: Buffer, path = "/nodes/pve/storage/local/upload") => ({
  method: "POST",
  path,
  params: { content },
  encoding: "multipart" as const,
  parts: [{ name: "filename", filename, base64: bytes.toString("base64") }],
});

/** A tar archive whose files hold one byte each. */
function tar(...names: string[]): Buffer {
  const members = names.map((name) => {
    const member = Buffer.alloc(1024);
    member.write(name);
    member.write("00000000001", 124);
    member.write("ustar", 257);
    return member;
  });
  return Buffer.concat(members);
}

it("an upload needs no CSRF token", async () => {
  const { sim, send, wire } = await simulate();
  const login = await send("POST /access/ticket", { username: "root@pam", password: sim.password }, {});
  const cookie = { Cookie: `PVEAuthCookie=${(dataOf(login) as { ticket: string }).ticket}` };
  expect(await wire.send(sim.endpoint, upload("iso", "a.iso", Buffer.from("a")), cookie)).toMatchObject({
    status: 200,
  });
  expect(await send("POST /pools", { poolid: "p2" }, cookie)).toMatchObject({ status: 401 });
});

it("the web server refuses a call to upload without the privilege, whatever its body", async () => {
  const { sim, send } = await simulate();
  const answer = await send("POST /nodes/pve/storage/local/upload", {}, withToken(sim.access.addToken({})));
  expect(answer).toMatchObject({ status: 403, rawBody: "" });
});

it("no other call takes a multipart body", async () => {
  const { sim, wire } = await simulate();
  const request = upload("iso", "a.iso", Buffer.from("a"), "/pools");
  expect(await wire.send(sim.endpoint, request, withToken(sim.apiToken))).toMatchObject({ status: 506 });
});

it.each([
  [["disk.vmdk"], "ova archive has no .ovf file inside"],
  [["disk.vmdk", "vm.ovf"], "OK"],
])("an OVA archive of %j ends with: %s", async (names, status) => {
  const { sim, wire } = await simulate();
  await wire.send(sim.endpoint, upload("import", "a.ova", tar(...names)), withToken(sim.apiToken));
  await sim.tasks.idle();
  expect(await sim.api("GET", "/nodes/pve/tasks")).toMatchObject([{ status }]);
});

it("the connection ends after an upload", async () => {
  const { sim } = await simulate();
  const headers = { ...withToken(sim.apiToken), "Content-Type": "multipart/form-data; boundary=b" };
  const url = `${sim.endpoint}/api2/json/nodes/pve/storage/local/upload?content=iso`;
  const sent = request(url, { method: "POST", headers, ca: sim.caCertificate });
  sent.end('--b\r\nContent-Disposition: form-data; name="filename"; filename="a.iso"\r\n\r\na\r\n--b--\r\n');
  const [answer] = (await once(sent, "response")) as [IncomingMessage];
  expect([answer.resume().statusCode, answer.headers.connection]).toEqual([200, "close"]);
});
