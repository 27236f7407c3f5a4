import { findCli } from "@terramox/acctest";
import { describe, expect, onTestFinished, test } from "vitest";
import { providerConfig, startCluster } from "../support/cluster.js";
import { terraform } from "../support/terraform.js";
import { disksIn, disksOf, needsRealFolder, OWN_FOLDER, REAL_FOLDER, samplesIn } from "./corpus.js";
import { follow, readGuide } from "./guides.js";
import { seedWeb } from "./web-vm.js";

const cli = await findCli();
const guide = readGuide("adopting-a-cluster");

/** One cluster with every sample. Real files share their IDs, so each gets a new one, and its volumes with it. */
async function fullCluster() {
  const sim = await startCluster({ vmConfigs: OWN_FOLDER });
  onTestFinished(() => sim.close());
  const texts = new Map(samplesIn(OWN_FOLDER).map(({ id, text }) => [id, text]));
  for (const [index, { id, text }] of (needsRealFolder ? samplesIn(REAL_FOLDER) : []).entries()) {
    const newId = 70_000 + index;
    texts.set(newId, text.replace(new RegExp(`(?<=\\b(?:vm|base)-)${id}(?=-)|(?<=[:/])${id}(?=/)`, "g"), `${newId}`));
    sim.seed.vm(newId, texts.get(newId));
  }
  return { sim, texts, tf: await terraform(providerConfig(sim)) };
}

function expectImported(state, texts: Map<number, string>) {
  const vms = Object.keys(state.resources).map((address) => state.values(address));
  expect(new Map(vms.map((vm) => [vm.id, disksOf(vm)]))).toEqual(
    new Map([...texts].map(([id, text]) => [id, disksIn(text, id)])),
  );
}

describe("@simulator", () => {
  test("import blocks generate a configuration for every sample that plans no change", async () => {
    const { sim, texts, tf } = await fullCluster();
    const imports = [...texts.keys()].map(
      (id) => `import {\n  to = proxmox_vm.vm${id}\n  id = "${id === 201 ? "pve3/201" : id}"\n}\n`,
    );
    tf.write(imports.join(""));
    const { warnings, config } = await tf.generateConfig();
    expect(warnings.map(({ summary }) => summary)).toEqual(
      expect.arrayContaining(["VM 207 has disks of another VM ID", "VM 201 is on pve, not on pve3"]),
    );
    // Only Terraform 1.14 and later ask the provider what to write.
    expect(/^ {2}id += 202$/m.test(config)).toBe(!config.includes("power_state"));

    const { actions, state } = await tf.apply();
    expect(Object.entries(actions).filter(([, action]) => action !== "import")).toEqual([]);
    expectImported(state, texts);
    expect(sim.requests.writes()).toEqual([]);
  });

  test.runIf(cli.supports("query"))("the guide adopts the whole cluster with terraform query", async () => {
    const { sim, texts, tf } = await fullCluster();
    for (const [id] of texts) if (sim.vms.get(id).config.template === "1") texts.delete(id);
    tf.write({ "cluster.tfquery.hcl": guide.terraform[0] });
    const [, summary] = /Resources: (.*)\./.exec(await follow(tf, guide.shell[0]));
    expect(summary).toBe(`${texts.size} imported, 0 added, 0 changed, 0 destroyed`);
    expectImported(tf.state(), texts);
    expect(sim.requests.writes()).toEqual([]);
  });

  test("the guide imports one running VM, and its file can be tidied", async () => {
    const sim = await startCluster();
    onTestFinished(() => sim.close());
    seedWeb(sim);
    const tf = await terraform(providerConfig(sim));
    tf.write({ "imports.tf": guide.terraform[1] });
    expect(await follow(tf, guide.shell[1])).toContain("1 imported, 0 added, 0 changed, 0 destroyed");
    expect(await follow(tf, guide.shell[2])).toContain("No changes.");
    expect(tf.read("generated.tf")).not.toMatch(/null|\{\s*\}/);
    expect(tf.read("generated.tf")).toMatch(/mac_address += "BC:24:11:00:01:04"/);
    expect(sim.requests.writes()).toEqual([]);
  });
});
