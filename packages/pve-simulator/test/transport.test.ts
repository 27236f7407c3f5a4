import { once } from "node:events";
import { connect } from "node:tls";
import { describe, expect, it, onTestFinished } from "vitest";
import type { SimulatorOptions } from "../src/index.js";
import { dataOf, simulate } from "./harness.js";

/** One connection to a simulator that has VM 100, and a way to send it a request as written. */
async function connection(options: SimulatorOptions = {}) {
  const { sim } = await simulate(options);
  await sim.api("POST", "/nodes/pve/qemu", { vmid: 100 });
  const socket = connect({ host: "127.0.0.1", port: Number(new URL(sim.endpoint).port), ca: sim.caCertificate });
  onTestFinished(() => void socket.destroy());
  const exchange = async (method: string, path: string, body = "", length = body.length) => {
    const headers = `Host: pve\r\nAuthorization: PVEAPIToken=${sim.apiToken}\r\nContent-Length: ${length}`;
    socket.write(`${method} /api2/json${path} HTTP/1.1\r\n${headers}\r\n\r\n${body}`);
    return String((await once(socket, "data"))[0]);
  };
  return { sim, socket, exchange };
}

const config = "/nodes/pve/qemu/100/config";
const connectionHeaders = (answer: string) => answer.match(/(?<=^Connection: ).*/gm);

describe("a connection", () => {
  it("is called both closed and kept alive after a write, and stays open", async () => {
    const { exchange } = await connection();
    expect(connectionHeaders(await exchange("PUT", config, "cores=2"))).toEqual(["close", "Keep-Alive"]);
    expect(connectionHeaders(await exchange("GET", config))).toEqual(["Keep-Alive"]);
  });

  it("can be spared the double header", async () => {
    const { exchange } = await connection({ doubleConnectionHeader: false });
    expect(connectionHeaders(await exchange("PUT", config, "cores=2"))).toEqual(["Keep-Alive"]);
  });

  it("ends after an error", async () => {
    const { socket, exchange } = await connection();
    const ended = once(socket, "end");
    expect(await exchange("GET", "/nodes/pve/qemu/101/config")).toMatch(/^HTTP\/1.1 500 Configuration file/);
    await ended;
  });

  it("serves a hundred requests", async () => {
    const { exchange } = await connection();
    for (let count = 1; count < 100; count++) await exchange("GET", "/version");
    expect(connectionHeaders(await exchange("GET", "/version"))).toEqual(["close"]);
  });
});

describe("a form", () => {
  it("is cut at a semicolon or an equals sign that is not encoded", async () => {
    const { sim, exchange } = await connection();
    await exchange("PUT", config, "description=a=b;name=c");
    expect(sim.vms.get(100).config).toMatchObject({ description: "a", name: "c" });
  });

  it("is refused beyond 512 KiB", async () => {
    const { exchange } = await connection();
    expect(await exchange("PUT", config, "", 512 * 1024 + 1)).toMatch(/^HTTP\/1.1 501 for data too large/);
  });
});

it("a ticket lasts two hours, and its refusal takes three seconds", async () => {
  const { sim, send } = await simulate();
  const login = await send("POST /access/ticket", { username: sim.username, password: sim.password }, {});
  const cookie = { Cookie: `PVEAuthCookie=${(dataOf(login) as { ticket: string }).ticket}` };
  await sim.clock.advance(119 * 60_000);
  expect((await send("GET /version", {}, cookie)).status).toBe(200);
  await sim.clock.advance(60_000);
  const asked = sim.clock.now();
  expect((await send("GET /version", {}, cookie)).status).toBe(401);
  expect(sim.clock.now() - asked).toBeGreaterThanOrEqual(3000);
});
