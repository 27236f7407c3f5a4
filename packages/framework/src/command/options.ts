import type { ProviderServer } from "@terramox/protocol";

export interface CommandOptions {
  /** The provider's full source address, such as `terraform.local/example/notes`. */
  readonly address: string;
  /** A semantic version, under which `install` files the provider. */
  readonly version: string;
  /** Called only in order to serve. */
  readonly server: () => ProviderServer | Promise<ProviderServer>;
  /** The major protocol versions to offer. By default 5 and 6. */
  readonly protocols?: readonly (5 | 6)[];
}

/** The last part of the address, which is also the provider's usual name in HCL. */
export function typeOf(address: string): string {
  const [, type] = /^[a-z\d][a-z\d.:-]*\/[a-z\d-]+\/([a-z\d-]+)$/.exec(address) ?? [];
  if (type === undefined) throw new Error(`"${address}" is not a lower-case address of the form host/namespace/type.`);
  return type;
}
