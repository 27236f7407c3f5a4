// Prints the peak resident memory, in MiB, of a simulator with 5,000 VMs that has served each VM's configuration, every
// list, and an upload of 1 GiB. The client runs in the same process, so the figure errs upwards.
// `--brief` reads 200 configurations and uploads 300 MiB, which still would not fit if the upload were held.
import { request } from "node:https";
import { once } from "node:events";
import { pipeline } from "node:stream/promises";
import { startSimulator } from "../src/index.js";
import { Wire } from "./replay/wire.js";

const [reads, mebibytes] = process.argv.includes("--brief") ? [200, 300] : [5000, 1024];
const sim = await startSimulator({ log: false });
const wire = new Wire(sim.caCertificate);
const headers = { Authorization: `PVEAPIToken=${sim.apiToken}` };
const lists = ["/cluster/resources", "/nodes/pve/qemu", "/nodes/pve/storage/local/content"];
const ids = sim.seed.vms(5000).slice(0, reads);
for (const path of [...ids.map((vmid) => `/nodes/pve/qemu/${vmid}/config`), ...lists]) {
  const { status } = await wire.send(sim.endpoint, { method: "GET", path, params: {} }, headers);
  if (status !== 200) throw new Error(`${path}: ${status}`);
}

const [head, tail] = [
  '--B\r\nContent-Disposition: form-data; name="filename"; filename="a.iso"\r\n\r\n',
  "\r\n--B--\r\n",
];
const pieces = new Array<Buffer>(mebibytes).fill(Buffer.alloc(1024 ** 2));
const length = head.length + pieces.length * 1024 ** 2 + tail.length;
const upload = request(`${sim.endpoint}/api2/json/nodes/pve/storage/local/upload?content=iso`, {
  method: "POST",
  ca: sim.caCertificate,
  headers: { ...headers, "Content-Type": "multipart/form-data; boundary=B", "Content-Length": length },
});
await Promise.all([pipeline([head, ...pieces, tail], upload), once(upload, "response")]);
await sim.tasks.idle();
if (sim.volumes.get("local:iso/a.iso")?.size !== pieces.length * 1024 ** 2)
  throw new Error("The upload was not stored.");

console.log(Math.ceil(process.resourceUsage().maxRSS / 1024));
wire.close();
await sim.close();
