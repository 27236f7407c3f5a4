import { createDiagnostics, formatPath, SchemaError, type ValueType } from "@terramox/attribute";
import type { Value } from "@terramox/protocol/values";
import type { PrivateSchema, PrivateState } from "../definition/context.js";
import { conformValue } from "../values/conform.js";
import { isList, isRecord } from "../values/objects.js";
import { validateValue } from "../values/validate.js";

/** The private bytes of one object: the author's keys, and the framework's notes beside them. */
export class PrivateStore implements PrivateState<PrivateSchema> {
  /** See `configuredAddresses`. */
  configured: readonly string[] = [];
  /** Set by an import or a move, and cleared by the next read. */
  imported = false;
  /** Whether the `open` handler of an ephemeral resource ran. */
  opened = false;
  /** Whether this is the delete of a replacement that got none of its object's bytes, as for a tainted one. */
  isWithheld = false;
  private readonly values = new Map<string, Value>();
  /** The keys that HashiCorp's framework stored and that were not set since, as it stores them: JSON in base64. */
  private inherited = new Map<string, string>();
  /** Only in the plan for a create: the bytes of the object that it replaces, in base64. */
  private replaces: string | undefined;

  /**
   * The store of a planned object starts empty. Terraform hands the bytes of that plan to the delete of a replacement
   * too, so those of the old object travel inside them.
   */
  static forCreatePlan(schema: PrivateSchema | undefined, replaced: Uint8Array = Uint8Array.of()): PrivateStore {
    const store = new PrivateStore(schema);
    store.replaces = Buffer.from(replaced).toString("base64");
    return store;
  }

  /** The store of the object to delete, whether the plan was for a destroy or for its successor. */
  static forDelete(schema: PrivateSchema | undefined, planned: Uint8Array | undefined): PrivateStore {
    const stored = parse(planned);
    const replaces = isRecord(stored) ? stored.replaces : undefined;
    const store = new PrivateStore(schema, typeof replaces === "string" ? Buffer.from(replaces, "base64") : planned);
    store.isWithheld = replaces === "";
    return store;
  }

  /** Takes our own format and that of HashiCorp's framework. Any other, as an adopted state may bring, counts as empty. */
  constructor(
    private readonly schema: PrivateSchema = {},
    bytes?: Uint8Array,
  ) {
    const stored = parse(bytes);
    if (!isRecord(stored)) return;
    this.inherited = inheritedKeys(stored.terramox === 1 ? stored.inherited : stored);
    if (stored.terramox !== 1) return;
    this.imported = stored.imported === true;
    this.opened = stored.opened === true;
    if (isList(stored.configured)) this.configured = stored.configured.filter((address) => typeof address === "string");
    if (isRecord(stored.values)) this.values = new Map(Object.entries(stored.values));
  }

  get(key: string): unknown {
    const type = this.typeOf(key);
    const value = this.values.has(key) ? this.values.get(key) : parseBase64(this.inherited.get(key));
    return value === undefined || faultOf(type, key, value) !== undefined ? undefined : value;
  }

  set(key: string, value: unknown): void {
    const type = this.typeOf(key);
    const fault = value === undefined ? undefined : faultOf(type, key, value);
    if (fault !== undefined) throw new TypeError(`In the private state, ${fault}`);
    this.inherited.delete(key);
    if (value === undefined) this.values.delete(key);
    else this.values.set(key, structuredClone(value) as Value);
  }

  get bytes(): Uint8Array | undefined {
    const notes = {
      ...(this.values.size > 0 && { values: Object.fromEntries(this.values) }),
      ...(this.configured.length > 0 && { configured: this.configured }),
      ...(this.imported && { imported: true }),
      ...(this.opened && { opened: true }),
      ...(this.replaces !== undefined && { replaces: this.replaces }),
    };
    const inherited = this.inherited.size > 0 ? Object.fromEntries(this.inherited) : undefined;
    const stored = Object.keys(notes).length > 0 ? { terramox: 1, ...notes, inherited } : inherited;
    return stored && Buffer.from(JSON.stringify(stored));
  }

  private typeOf(key: string): ValueType {
    const type = Object.hasOwn(this.schema, key) ? this.schema[key] : undefined;
    if (type === undefined) throw new SchemaError(`The key "${key}" is not declared in privateState.`);
    return type;
  }
}

function parse(bytes: Uint8Array | undefined): unknown {
  if (bytes === undefined || bytes.length === 0) return undefined;
  try {
    return JSON.parse(Buffer.from(bytes).toString());
  } catch {
    return undefined;
  }
}

function parseBase64(text: string | undefined): unknown {
  return text === undefined ? undefined : parse(Buffer.from(text, "base64"));
}

/** A key that begins with a dot is a note of that framework's own. */
function inheritedKeys(stored: Value | undefined): Map<string, string> {
  return new Map(
    Object.entries(isRecord(stored) ? stored : {}).filter(
      (entry): entry is [string, string] =>
        !entry[0].startsWith(".") && typeof entry[1] === "string" && parseBase64(entry[1]) !== undefined,
    ),
  );
}

function faultOf(type: ValueType, key: string, value: unknown): string | undefined {
  const diagnostics = createDiagnostics();
  const conformed = conformValue(type, value, [key], {
    stage: "state",
    report: (path, problem) => diagnostics.error("", `${formatPath(path)} ${problem}.`),
  });
  validateValue(type, conformed, [key], { diagnostics, writeOnlyAllowed: false, secret: true });
  return diagnostics.all[0]?.detail;
}
