import { createHash } from "node:crypto";
import { buildIso } from "./image.js";

export interface Seed {
  readonly user_data: string | null;
  readonly meta_data: string | null;
  readonly network_config: string | null;
  readonly vendor_data: string | null;
}

/** A NoCloud medium, and a short hash of what it holds. Equal contents give equal bytes. */
export function buildSeed(seed: Seed): { image: Buffer; hash: string } {
  const contents = JSON.stringify([seed.user_data, seed.meta_data, seed.network_config, seed.vendor_data]);
  // Short, since the hash is no secret and the contents may hold a password.
  const hash = createHash("sha256").update(contents).digest("hex").slice(0, 8);
  const texts = {
    // cloud-init ignores a medium that lacks either of the first two, and applies new data only under a new ID.
    "user-data": seed.user_data ?? "",
    "meta-data": seed.meta_data ?? `instance-id: iid-${hash}\n`,
    "network-config": seed.network_config,
    "vendor-data": seed.vendor_data,
  };
  // Terraform's file() keeps a byte order mark, behind which cloud-init does not see "#cloud-config" or "#!".
  const files = Object.entries(texts).flatMap(([name, text]) =>
    text === null ? [] : [[name, Buffer.from(text.replace(/^\uFEFF/, ""))] as const],
  );
  return { image: buildIso("cidata", Object.fromEntries(files)), hash };
}
