import { existsSync, readFileSync } from "node:fs";

/** An object's attributes as JSON. Their shape is the provider's business, so tests may index into them freely. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Values = Readonly<Record<string, any>>;

export interface ResourceState {
  /** As stored: an attribute of dynamic type is `{ value, type }`. */
  readonly values: Values;
  readonly identity?: Values;
  readonly tainted: boolean;
  readonly schemaVersion: number;
}

export interface State {
  /** Resources and data sources by address, such as `module.a.data.x_y.b["key"]`. */
  readonly resources: Readonly<Record<string, ResourceState>>;
  /** The values of the root module's outputs, sensitive ones included. */
  readonly outputs: Values;
  /** The state file itself, to look for what must not be in it. Empty if there is none. */
  readonly text: string;
  /** A resource's attributes. Throws if the address is not in the state. */
  readonly values: (address: string) => Values;
}

interface StateFile {
  readonly outputs?: Record<string, { value: unknown }>;
  readonly resources?: {
    module?: string;
    mode: string;
    type: string;
    name: string;
    instances: {
      index_key?: string | number;
      deposed?: string;
      status?: string;
      schema_version: number;
      attributes: Values;
      identity?: Values;
    }[];
  }[];
}

/** Reads a state file directly, which costs no CLI launch. */
export function readState(file: string): State {
  const text = existsSync(file) ? readFileSync(file, "utf8") : "";
  const stored = JSON.parse(text || "{}") as StateFile;
  const resources: Record<string, ResourceState> = {};
  for (const { module, mode, type, name, instances } of stored.resources ?? []) {
    const base = [module ?? [], mode === "data" ? "data" : [], type, name].flat().join(".");
    for (const { index_key, deposed, status, schema_version, attributes, identity } of instances) {
      const index = index_key === undefined ? "" : `[${JSON.stringify(index_key)}]`;
      const address = base + index + (deposed === undefined ? "" : ` (deposed ${deposed})`);
      resources[address] = {
        values: attributes,
        identity,
        tainted: status === "tainted",
        schemaVersion: schema_version,
      };
    }
  }
  const outputs = Object.fromEntries(Object.entries(stored.outputs ?? {}).map(([name, { value }]) => [name, value]));
  return { resources, outputs, text, values: (address) => lookUp(resources, address, "state").values };
}

export function lookUp<T>(byAddress: Readonly<Record<string, T>>, address: string, place: string): T {
  const found = byAddress[address];
  if (found !== undefined) return found;
  throw new Error(`${address} is not in the ${place}, which has: ${Object.keys(byAddress).join(", ") || "nothing"}.`);
}
