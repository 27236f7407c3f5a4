import { formatValue } from "./scalars.js";

/**
 * The keys that one request sets and deletes. Proxmox refuses a request that does both to one key, so the later call
 * wins here.
 */
export class ConfigBody {
  readonly #values = new Map<string, string>();
  readonly #deletes = new Set<string>();

  /** The keys to set, with their text, in the order given. */
  get values(): ReadonlyMap<string, string> {
    return this.#values;
  }

  /** The keys to delete. */
  get deletes(): ReadonlySet<string> {
    return this.#deletes;
  }

  /** Proxmox answers an empty update with an error. */
  get isEmpty(): boolean {
    return this.#values.size === 0 && this.#deletes.size === 0;
  }

  /** Sets a key, and takes back its deletion. `0` and `false` are values. */
  set(key: string, value: string | number | boolean): this {
    this.#values.set(checked(key), formatValue(value));
    this.#deletes.delete(key);
    return this;
  }

  /** Deletes a key, and takes back its value. */
  appendDelete(key: string): this {
    this.#deletes.add(checked(key));
    this.#values.delete(key);
    return this;
  }

  /** Takes back whatever was said of a key. */
  omit(key: string): this {
    this.#values.delete(key);
    this.#deletes.delete(key);
    return this;
  }

  /** The request's parameters: the values, and `delete` if there is anything to delete. */
  toParams(): Record<string, string> {
    const params = Object.fromEntries(this.#values);
    if (this.#deletes.size > 0) params.delete = [...this.#deletes].join(",");
    return params;
  }
}

function checked(key: string): string {
  if (key === "delete" || !/^[a-z][\w-]*$/i.test(key))
    throw new RangeError(`${JSON.stringify(key)} is not a config key.`);
  return key;
}
