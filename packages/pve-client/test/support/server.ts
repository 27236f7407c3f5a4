import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { createServer, type ServerOptions } from "node:https";
import type { AddressInfo, Server, Socket } from "node:net";
import { generate } from "selfsigned";
import { afterEach } from "vitest";
import { createClient, isPveError, type ClientOptions } from "../../src/index.js";

export const SECRET = "7f3c9a52-5d1e-4b8a-9c60-2e4f8d7b1a03";
export const TOKEN = `ci@pve!tests=${SECRET}`;
export const UPID = "UPID:pve2:00001B94:00037C42:6B2E3325:qmstart:100:ci@pve!tests:";

export async function createCertificate(altNames: { type: 2 | 7; value?: string; ip?: string }[]) {
  const { cert, private: key } = await generate([{ name: "commonName", value: altNames[0]?.value ?? "test" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [{ name: "subjectAltName", altNames }],
  });
  return { cert, key, fingerprint: new X509Certificate(cert).fingerprint256 };
}

export const certificate = await createCertificate([
  { type: 7, ip: "127.0.0.1" },
  { type: 2, value: "pve.test" },
]);

export interface Received {
  method: string;
  /** Decoded, and without the API's root. */
  path: string;
  params: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** Counts this server's requests from 1. */
  number: number;
}

const cleanUps: (() => void)[] = [];
afterEach(() => cleanUps.splice(0).forEach((cleanUp) => cleanUp()));

/** Listens on loopback until the test ends. */
export async function listen(server: Server) {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUps.push(() => {
    sockets.forEach((socket) => socket.destroy());
    server.close();
  });
  return { port: (server.address() as AddressInfo).port, sockets };
}

/** A server that answers as `handle` says. What `handle` returns, unless undefined, becomes the answer's `data`. */
export async function serve(handle: (request: Received, response: ServerResponse) => unknown, tls: ServerOptions = {}) {
  const requests: Received[] = [];
  const server = createServer({ ...certificate, ...tls }, (incoming, response) => {
    const chunks: Buffer[] = [];
    incoming.on("data", (chunk) => chunks.push(chunk));
    incoming.on("end", async () => {
      const { method = "", headers } = incoming;
      const url = new URL(incoming.url ?? "", "https://pve.test");
      const body = Buffer.concat(chunks);
      const form = headers["content-type"]?.includes("urlencoded") ? new URLSearchParams(String(body)) : undefined;
      const path = decodeURIComponent(url.pathname).replace(/^\/api2\/json/, "");
      const params = Object.fromEntries(form ?? url.searchParams);
      const request = { method, path, params, headers, body, number: requests.length + 1 };
      requests.push(request);
      const data = await handle(request, response);
      if (data !== undefined) response.end(JSON.stringify({ data }));
    });
  });
  const { port, sockets } = await listen(server);
  const endpoint = `https://127.0.0.1:${port}`;
  function client(options: Partial<ClientOptions> = {}) {
    const defaults = { credentials: { apiToken: TOKEN }, tls: { ca: certificate.cert }, retry: { delayMs: 1 } };
    return createClient({ endpoint, env: {}, ...defaults, ...options });
  }
  return { server, port, endpoint, requests, sockets, client };
}

export function refuse(response: ServerResponse, status: number, message: string, errors?: Record<string, string>) {
  response.writeHead(status).end(JSON.stringify({ data: null, message: `${message}\n`, errors }));
}

/** The `PveError` that a call fails with. */
export async function failure(call: Promise<unknown>) {
  const error = await call.then(
    () => new Error("The call succeeded."),
    (thrown: unknown) => thrown,
  );
  if (!isPveError(error)) throw error;
  return error;
}
