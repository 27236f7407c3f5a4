import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** The header of an empty qcow2 image, which is all of one that the simulator reads. */
export function emptyQcow2(virtualBytes: number): Buffer {
  const image = Buffer.alloc(4096);
  image.write("QFI\xfb", "latin1");
  image.writeUInt32BE(2, 4);
  image.writeUInt32BE(16, 20);
  image.writeBigUInt64BE(BigInt(virtualBytes), 24);
  return image;
}

/** Serves files by name on loopback, in place of the sites that images come from. */
export async function serveFiles(
  files: Readonly<Record<string, Buffer>>,
): Promise<{ url: string; close: () => Promise<void> }> {
  const server = createServer((request, response) => {
    const file = new Map(Object.entries(files)).get(request.url?.slice(1) ?? "");
    response.writeHead(file ? 200 : 404, { "content-length": file?.length ?? 0, etag: '"1"' }).end(file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}
