import { appendFileSync, readFileSync } from "node:fs";
import { createWorkspace, startProvider } from "@terramox/acctest";
import { expect, onTestFinished, test } from "vitest";
import { archives, contents } from "../../src/files/fixtures/archives.js";
import { providerExecutable } from "../executable.js";
import { providerConfig } from "../support/cluster.js";
import { ADDRESS, block } from "../support/terraform.js";
import { localFile, startCluster } from "./cluster.js";

// To measure with an image of your own, name its path or URL in TERRAMOX_IMAGE.
const ownImage = process.env.TERRAMOX_IMAGE;
const LIMIT_MIB = 200;
const COPIES = 200;

function packedImage() {
  const path = localFile("image.raw.gz", "");
  for (let copy = 0; copy < COPIES; copy++) appendFileSync(path, archives.gz);
  return path;
}

test.runIf(process.platform === "linux")(
  `an image larger than ${LIMIT_MIB} MiB passes in less memory than that @simulator`,
  async () => {
    const { sim } = await startCluster();
    const provider = await startProvider(await providerExecutable());
    onTestFinished(() => provider.stop());
    const tf = await createWorkspace({ providers: { [ADDRESS]: provider } });
    onTestFinished(() => tf.close());
    const place = { node_name: "pve", datastore_id: "local", content_type: "import", file_name: "image.raw" };
    const resource = block('resource "proxmox_file" "a"', { ...place, source: ownImage ?? packedImage() });
    tf.write(block('provider "proxmox"', providerConfig(sim)) + resource);

    const { size, sha256 } = (await tf.apply({ timeout: 600_000 })).state.values("proxmox_file.a");
    const peakMib = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${provider.pid}/status`, "utf8"))?.[1]) / 1024;
    if (ownImage) console.log(`${size} bytes with SHA-256 ${sha256}, at a peak of ${peakMib.toFixed(0)} MiB`);
    else expect(size).toBe(COPIES * contents.length);
    expect(sim.volumes.get("local:import/image.raw")?.sha256).toBe(sha256);
    expect(peakMib).toBeLessThan(LIMIT_MIB);
  },
);
