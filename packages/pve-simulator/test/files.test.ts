import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { describe, expect, it, onTestFinished } from "vitest";
import { readUpload } from "../src/files/multipart.js";
import type { Simulator } from "../src/index.js";
import { simulate, withToken } from "./harness.js";

const sha256 = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex");

describe("uploads", () => {
  it("keep the bytes of a small file, and only the digest of a large one", async () => {
    const { sim, wire } = await simulate();
    const [small, large] = [Buffer.from("\r\n--a\0\xff\r\n", "latin1"), Buffer.alloc(5 * 1024 ** 2, "\r\n-")];
    for (const [filename, bytes] of [
      ["small.iso", small],
      ["large.iso", large],
    ] as const) {
      const parts = [{ name: "filename", filename, base64: bytes.toString("base64") }];
      const step = { method: "POST", path: "/nodes/pve/storage/local/upload", params: { content: "iso" }, parts };
      await wire.send(sim.endpoint, { ...step, encoding: "multipart" }, withToken(sim.apiToken));
    }
    await sim.tasks.idle();
    expect(sim.volumes.get("local:iso/small.iso")?.bytes).toEqual(small);
    expect(sim.volumes.get("local:iso/large.iso")).toMatchObject({
      size: large.length,
      sha256: sha256(large),
      bytes: undefined,
    });
  });

  it("find the end of the file wherever the pieces are cut", async () => {
    const file = Buffer.alloc(70_000, "ab\r\n--");
    const head = '--B\r\nContent-Disposition: form-data; name="filename"; filename="a.iso"\r\n\r\n';
    const body = Buffer.concat([Buffer.from(head), file, Buffer.from("\r\n--B--\r\n")]);
    for (let cut = body.length - 12; cut < body.length; cut++) {
      const upload = await readUpload(Readable.from([body.subarray(0, cut), body.subarray(cut)]), "B", undefined);
      expect(upload.file.digests?.sha256).toBe(sha256(file));
    }
  });
});

describe("downloads", () => {
  const download = (sim: Simulator, url: string, more = {}) =>
    sim.api("POST", "/nodes/pve/storage/local/download-url", { url, content: "iso", filename: "a.iso", ...more });

  async function serve(listener: RequestListener): Promise<string> {
    const server = createServer(listener).listen(0, "127.0.0.1");
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, "listening");
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  it("fetch from loopback", async () => {
    const { sim } = await simulate();
    await download(sim, await serve((_, response) => response.end("image")));
    expect(sim.volumes.get("local:iso/a.iso")?.bytes).toEqual(Buffer.from("image"));
  });

  it("reach another host only through a mapping, also after a redirect", async () => {
    const { sim } = await simulate();
    const url = "https://images.invalid/a.iso";
    const redirecting = await serve((_, response) => response.writeHead(302, { Location: url }).end());
    await expect(download(sim, redirecting)).rejects.toThrow("unable to resolve host address 'images.invalid'");
    expect(() => sim.web.map(url, "https://mirror.invalid/")).toThrow("loopback addresses only");
    sim.web.map(url, Buffer.from("mapped"));
    await download(sim, redirecting);
    expect(sim.volumes.get("local:iso/a.iso")?.size).toBe(6);
  });

  it("store nothing from a transfer that breaks off", async () => {
    const { sim } = await simulate();
    const url = await serve((_, response) =>
      response.writeHead(200, { "Content-Length": 100 }).write("half", () => response.destroy()),
    );
    await expect(download(sim, url)).rejects.toThrow("download failed");
    expect(sim.volumes.get("local:iso/a.iso")).toBeUndefined();
  });

  it.each(["gz", "zst", "bz2"])("fail for a file that is not %s", async (compression) => {
    const { sim } = await simulate();
    sim.web.map("https://images.invalid/a", Buffer.alloc(200_000, "plain text"));
    await expect(download(sim, "https://images.invalid/a", { compression })).rejects.toThrow("failed: exit code");
  });
});
