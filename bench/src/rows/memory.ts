import { impliedType, launch } from "@terramox/protocol";
import { encodeValue, hasErrors, type EncodedValue, type ValueRecord } from "@terramox/protocol/values";
import { interleave, median } from "../measure/rounds.js";
import { peakMemory } from "../measure/usage.js";
import type { Bench, Row } from "../row.js";
import { cacheOf, providerBlock, startCluster } from "../setting/cluster.js";
import { CONTESTANTS } from "../setting/programs.js";

const { signal } = new AbortController();

export const memory: Row = {
  title: "peak memory of a launch that is only configured",
  rounds: 9,
  async measure(bench) {
    const block = providerBlock(await startCluster(bench));
    const { programs, rounds } = bench;
    const configs = await interleave(1, CONTESTANTS, (name) =>
      encode(bench, programs[name], name === "Go" ? {} : block),
    );
    const peaks = await interleave(rounds, CONTESTANTS, (name) => configure(bench, programs[name], configs[name][0]));
    return CONTESTANTS.map((name) => ({
      label: name,
      value: median(peaks[name]),
      unit: "MiB",
      atMost: name === "binary" ? 65 : undefined,
    }));
  },
};

/** Like Terraform, takes the schema from a launch of its own. */
async function encode(bench: Bench, program: string, block: ValueRecord): Promise<EncodedValue> {
  const provider = await launch(program, { env: cacheOf(bench), onLog: () => {} });
  const schemas = await provider.getProviderSchema?.({}, signal).finally(() => provider.close());
  return encodeValue(impliedType(schemas?.provider?.block ?? {}), block);
}

async function configure(bench: Bench, program: string, config: EncodedValue | undefined): Promise<number> {
  const provider = await launch(program, { env: cacheOf(bench), onLog: () => {} });
  try {
    await provider.validateProviderConfig?.({ config }, signal);
    const response = await provider.configureProvider?.({ terraformVersion: bench.cli.version, config }, signal);
    if (hasErrors(response?.diagnostics)) throw new Error(`${program} refused its configuration.`);
    return peakMemory(provider.pid) ?? NaN;
  } finally {
    await provider.close();
  }
}
