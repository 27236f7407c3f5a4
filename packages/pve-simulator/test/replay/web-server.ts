import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { createCredentials } from "../../src/http/certificate.js";
import type { Simulator } from "../../src/index.js";
import { readFixture } from "./recording.js";

const { files } = readFixture<{ files: Record<string, { base64: string }> }>("fixture-web.json");

async function portOf(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

export interface WebServer {
  /** How many answers wait for the simulator's clock. */
  held(): number;
  stop(): void;
}

/** Serves `fixture-web.json` on free ports, and maps the recorded origins onto them. */
export async function serveWeb(simulator: Simulator): Promise<WebServer> {
  let held = 0;
  const answer: RequestListener = ({ method, url = "" }, response) => {
    const [path = ""] = url.split("?");
    if (path === "/redirect") return void response.writeHead(302, { Location: "/a.iso" }).end();
    if (path === "/no-head.iso" && method === "HEAD") return void response.writeHead(405).end();
    const file = files[/^\/(named|no-length\.iso|no-head\.iso|slow\.iso)$/.test(path) ? "/a.iso" : path];
    if (!file) return void response.writeHead(404).end();
    const bytes = Buffer.from(file.base64, "base64");
    response.writeHead(200, {
      "Content-Type": "application/octet-stream",
      ...(path !== "/no-length.iso" && { "Content-Length": bytes.length }),
      ...(path === "/named" && { "Content-Disposition": 'attachment; filename="other.iso"' }),
    });
    response.flushHeaders();
    held++;
    void simulator.clock.sleep(path === "/slow.iso" ? 4000 : 0).then(() => {
      held--;
      response.end(bytes);
    });
  };
  const plain = createServer(answer);
  const secure = createTlsServer(createCredentials({ loopback: false }), answer);
  const refusing = createServer().on("connection", (socket) => socket.destroy());
  simulator.web.map("http://127.0.0.1:8080", `http://127.0.0.1:${await portOf(plain)}`);
  simulator.web.map("https://127.0.0.1:8443", `https://127.0.0.1:${await portOf(secure)}`);
  simulator.web.map("http://127.0.0.1:8099", `http://127.0.0.1:${await portOf(refusing)}`);
  return {
    held: () => held,
    stop: () => [plain, secure, refusing].forEach((server) => server.close().closeAllConnections()),
  };
}
