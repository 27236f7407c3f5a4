import { randomBytes } from "node:crypto";
import { createServer } from "node:https";
import { expect, test } from "vitest";
import { createClient } from "../src/index.js";
import { certificate, failure, listen, serve, TOKEN, UPID } from "./support/server.js";

const serveUploads = () => serve(({ method }) => (method === "POST" ? UPID : { status: "stopped", exitstatus: "OK" }));
const file = { content: "iso", fileName: "a.iso" } as const;

test("the parts come in Proxmox's order, with progress, under the name that Proxmox would give", async () => {
  const { client, requests } = await serveUploads();
  const chunks = [randomBytes(300_000), randomBytes(5)];
  const progress: number[] = [];
  const { volumeId } = await client()
    .storage("pve", "local")
    .upload({
      content: "iso",
      fileName: 'dir/my "disc"\r\n.iso',
      checksum: { algorithm: "sha256", value: "abc" },
      source: { size: 300_005, open: () => chunks },
      onProgress: (sent) => progress.push(sent),
    });
  const { body, headers } = requests[0]!;
  const form = await new Response(body, { headers: { "Content-Type": headers["content-type"]! } }).formData();
  expect([...form.keys()]).toEqual(["content", "checksum-algorithm", "checksum", "filename"]);
  expect(Buffer.from(await (form.get("filename") as File).arrayBuffer()).equals(Buffer.concat(chunks))).toBe(true);
  expect([volumeId, progress]).toEqual(["local:iso/my__disc___.iso", [300_000, 300_005]]);
});

test.each([
  ["is shorter than stated", () => [Buffer.alloc(9)], /stated 10 bytes/],
  ["is longer than stated", () => [Buffer.alloc(10), Buffer.alloc(1)], /stated 10 bytes/],
  [
    "cannot be read",
    () => {
      throw new Error("EIO");
    },
    /Cannot read the file: EIO/,
  ],
])("a source that %s never makes a whole request", async (_, open, message) => {
  const { client, requests } = await serveUploads();
  const error = await failure(
    client()
      .storage("pve", "local")
      .upload({ ...file, source: { size: 10, open } }),
  );
  expect(error).toMatchObject({
    code: "invalid_argument",
    reason: expect.stringMatching(message),
    mayHaveActed: false,
  });
  expect(requests).toEqual([]);
});

test("a refusal ends the upload early, and the source is read no faster than it is sent", async () => {
  const reason = "Permission check failed (/storage/local, Datastore.AllocateTemplate)";
  const { port } = await listen(
    createServer(certificate, (request) => {
      setTimeout(() => request.socket.write(`HTTP/1.1 403 ${reason}\r\nContent-Length: 0\r\n\r\n`), 100);
    }),
  );
  const client = createClient({
    endpoint: `https://127.0.0.1:${port}`,
    credentials: { apiToken: TOKEN },
    tls: { insecure: true },
  });
  const megabyte = Buffer.alloc(2 ** 20);
  let read = 0;
  let isClosed = false;
  function* open() {
    try {
      while (read++ < 4096) yield megabyte;
    } finally {
      isClosed = true;
    }
  }
  const outcome = await failure(client.storage("pve", "local").upload({ ...file, source: { size: 2 ** 32, open } }));
  while (!isClosed) await new Promise(setImmediate);
  expect(outcome).toMatchObject({ code: "forbidden", permission: { path: "/storage/local" } });
  expect(read).toBeLessThan(64);
});
