import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { describe, expect, test } from "vitest";
import { createClient } from "../src/index.js";
import { certificate, createCertificate, failure, listen, serve, TOKEN } from "./support/server.js";

const other = await createCertificate([{ type: 2, value: "elsewhere.test" }]);
const credentials = { apiToken: TOKEN };

describe("trust", () => {
  test.each([
    ["a CA", { ca: certificate.cert }],
    ["an indented CA", { ca: certificate.cert.replace(/^/gm, "    ") }],
    ["a CA on one line", { ca: certificate.cert.replace(/\r?\n/g, " ") }],
    ["a CA with written line ends", { ca: certificate.cert.replace(/\r?\n/g, "\\n") }],
    ["a CA with CR line ends", { ca: certificate.cert.replace(/\r?\n/g, "\r") }],
    ["a CA in a bundle with notes", { ca: `\uFEFF# Old\n${other.cert}# New\n${certificate.cert}` }],
    ["a fingerprint", { fingerprint: certificate.fingerprint }],
    [
      "a fingerprint in lower case without colons",
      { fingerprint: certificate.fingerprint.replaceAll(":", "").toLowerCase() },
    ],
    ["insecure", { insecure: true }],
  ])("%s lets reads and writes through", async (_, tls) => {
    const client = (await serve(() => 1)).client({ tls });
    for (const method of ["GET", "GET", "POST", "POST"] as const) expect(await client.request(method, "/x")).toBe(1);
  });

  test.each([
    ["nothing", {}],
    ["another CA", { ca: other.cert }],
    ["another fingerprint", { fingerprint: other.fingerprint }],
    ["another fingerprint and insecure", { fingerprint: other.fingerprint, insecure: true }],
    ["the CA and another fingerprint", { ca: certificate.cert, fingerprint: other.fingerprint }],
    ["the fingerprint and another CA", { ca: other.cert, fingerprint: certificate.fingerprint }],
  ])("with %s, not a byte is sent", async (_, tls) => {
    const { client, requests, sockets } = await serve(() => 1);
    const error = await failure(client({ tls }).request("POST", "/x"));
    expect(error).toMatchObject({
      code: "tls",
      call: "POST /x",
      fingerprint: certificate.fingerprint,
      mayHaveActed: false,
    });
    expect([requests.length, sockets.length]).toEqual([0, 1]);
  });

  test("a trusted certificate for another host is refused", async () => {
    const { client } = await serve(() => 1, other);
    expect((await failure(client({ tls: { ca: other.cert } }).request("GET", "/x"))).reason).toMatch(/ALTNAME/);
  });

  test("the lowest version is enforced", async () => {
    const { client } = await serve(() => 1, { maxVersion: "TLSv1.2" });
    expect(await client().request("GET", "/x")).toBe(1);
    expect((await failure(client({ tls: { insecure: true, minVersion: "1.3" } }).request("GET", "/x"))).code).toBe(
      "tls",
    );
  });

  test("a port that speaks plain HTTP is a TLS error", async () => {
    const { port } = await listen(createTcpServer((socket) => socket.write("HTTP/1.1 400 Bad Request\r\n\r\n")));
    const client = createClient({ endpoint: `https://127.0.0.1:${port}`, credentials });
    expect((await failure(client.request("GET", "/x"))).code).toBe("tls");
  });

  test("a port that stays silent is unreachable, and an abort does not wait for it", async () => {
    const options = { endpoint: `https://127.0.0.1:${(await listen(createTcpServer())).port}`, credentials };
    const slow = await failure(createClient({ ...options, connectTimeoutMs: 50 }).request("POST", "/x"));
    expect(slow).toMatchObject({ code: "unreachable", mayHaveActed: false });
    const aborted = await failure(createClient(options).request("POST", "/x", {}, { signal: AbortSignal.timeout(50) }));
    expect(aborted).toMatchObject({ code: "aborted", mayHaveActed: false });
  });
});

describe("HTTPS_PROXY", () => {
  async function startProxy(targetPort?: number) {
    const tunnels: unknown[] = [];
    const proxy = createServer().on("connect", (request, socket) => {
      tunnels.push([request.url, request.headers["proxy-authorization"]]);
      if (!targetPort) return void socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
      const target = connect(targetPort, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
      socket.pipe(target.on("error", () => {})).pipe(socket);
    });
    const env = { HTTPS_PROXY: `http://me:hush%40hush@127.0.0.1:${(await listen(proxy)).port}` };
    return { tunnels, options: { endpoint: "https://pve.test:8006", env } };
  }

  test("calls go through a tunnel, in which the certificate is still checked", async () => {
    const { client, port } = await serve(() => 1);
    const { tunnels, options } = await startProxy(port);
    expect(await client(options).request("GET", "/x")).toBe(1);
    expect(tunnels).toEqual([["pve.test:8006", `Basic ${btoa("me:hush@hush")}`]]);
    expect((await failure(client({ ...options, tls: { ca: other.cert } }).request("GET", "/x"))).code).toBe("tls");
  });

  test("a proxy that refuses is named, and its password is not", async () => {
    const error = await failure(createClient({ ...(await startProxy()).options, credentials }).request("POST", "/x"));
    expect(error.code).toBe("unreachable");
    expect(error.message).toMatch(/through the proxy 127\.0\.0\.1:\d+: it answered 407$/);
  });
});
