// Walks the .proto files with protobufjs, which shares no code with our codecs. Each message, with every field set,
// goes from a client of one version through `serve`'s and `launch`'s translation to a server of another, and back.
import {
  Client,
  credentials,
  Server,
  ServerCredentials,
  type ClientDuplexStream,
  type ServerDuplexStream,
} from "@grpc/grpc-js";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import protobuf from "protobufjs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createRemoteServer } from "../src/launch/client.js";
import { listen } from "../src/serve/listen.js";
import { toRpcError } from "../src/server/error.js";
import { toTarget } from "../src/transport/handshake.js";
import { asBytes } from "../src/transport/options.js";
import { loadProtocol } from "../src/wire/protocol.js";

const namesIn5: Record<string, string> = {
  GetProviderSchema: "GetSchema",
  ValidateProviderConfig: "PrepareProviderConfig",
  ValidateResourceConfig: "ValidateResourceTypeConfig",
  ValidateDataResourceConfig: "ValidateDataSourceConfig",
  ConfigureProvider: "Configure",
  StopProvider: "Stop",
};

function load(version: 5 | 6) {
  const file = fileURLToPath(new URL(`../proto/tfplugin${version}.proto`, import.meta.url));
  const service = new protobuf.Root().loadSync(file, { keepCase: true }).resolveAll() as protobuf.Root;
  const { methods } = service.lookupService(`tfplugin${version}.Provider`);
  return {
    names: Object.keys(methods),
    find(name: string) {
      const method = methods[(version === 5 && namesIn5[name]) || name];
      const path = `/tfplugin${version}.Provider/${method?.name}`;
      return (
        method && { ...method, path, request: method.resolvedRequestType!, response: method.resolvedResponseType! }
      );
    },
  };
}

const protocols = { 5: load(5), 6: load(6) };
const oneSided = new Set<string>();
let counter = 0;

/** Sets each field that both types have to a value of its own. Flags vary by round, so that a swap would show. */
function fill(type: protobuf.Type, other: protobuf.Type, round: number, depth = 0): object {
  if (type.name === "Timestamp") return { seconds: 1_800_000_000 + ++counter, nanos: 5_000_000 };
  const choice = counter++;
  const fields = type.fieldsArray.filter((field, index) => {
    const shared = field.name in other.fields;
    if (!shared) oneSided.add(`${type.fullName.replace(/^\.\w+\./, "")}.${field.name}`);
    const alternatives = field.partOf?.fieldsArray.length ?? 1;
    const recurs = field.name === "block_types" || field.name === "nested_type";
    return shared && (alternatives === 1 || choice % alternatives === index) && !(recurs && depth > 4);
  });
  return Object.fromEntries(
    fields.flatMap((field) => {
      const inner = field.resolvedType;
      const one = (): unknown => {
        if (inner instanceof protobuf.Type)
          return fill(inner, other.fields[field.name]!.resolvedType as protobuf.Type, round, depth + 1);
        if (inner) return 1 + (++counter % (Object.keys(inner.values).length - 1));
        if (field.type === "bytes") return Buffer.from(`["object",{"a${++counter}":"string"}]`);
        if (field.name === "total_length") return 1 + (++counter % 50);
        // Where presence is explicit, zero must arrive too.
        if (field.type === "int64") return field.partOf && round % 2 === 1 ? 0 : ++counter;
        return field.type === "bool" ? true : `é${++counter}`;
      };
      if (field.type === "bool" && round > 0 && (field.id >> (round - 1)) % 2 === 0) return [];
      if (field.map) return [[field.name, { [`key${++counter}`]: one() }]];
      return [[field.name, field.repeated ? Array.from({ length: depth > 2 ? 1 : 3 }, one) : one()]];
    }),
  );
}

const write = (type: protobuf.Type, message: object) => Buffer.from(type.encode(type.fromObject(message)).finish());
const read = (type: protobuf.Type, bytes: Buffer) => type.toObject(type.decode(bytes), { longs: Number });

async function exchange(stream: ClientDuplexStream<Buffer, Buffer> | ServerDuplexStream<Buffer, Buffer>) {
  const received: Buffer[] = [];
  await new Promise((resolve, reject) =>
    stream
      .on("data", (bytes) => received.push(bytes))
      .on("end", resolve)
      .on("error", reject),
  );
  return received;
}

describe.each([
  [5, 6],
  [6, 5],
  [5, 5],
  [6, 6],
] as const)("from a client of protocol %i to a provider of protocol %i", (outer, inner) => {
  const names = protocols[6].names.filter((name) => protocols[outer].find(name) && protocols[inner].find(name));
  const provider = new Server();
  let script: { responses: Buffer[]; requests?: Buffer[] };
  let client: Client;

  beforeAll(async () => {
    for (const name of names) {
      const answer = async (call: ServerDuplexStream<Buffer, Buffer>) => {
        script.requests = await exchange(call);
        for (const response of script.responses) call.write(response);
        call.end();
      };
      provider.register(protocols[inner].find(name)!.path, answer, asBytes, asBytes, "bidi");
    }
    const port = await promisify(provider.bindAsync.bind(provider))("127.0.0.1:0", ServerCredentials.createInsecure());
    const connect = (target: string) =>
      new Client(target, credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
    const toProvider = connect(`127.0.0.1:${port}`);
    const remote = createRemoteServer(toProvider, await loadProtocol(inner), async (error) => toRpcError(error));
    const listener = await listen(remote, { version: outer });
    client = connect(toTarget(listener.handshake));
    return () => [client, toProvider, listener].forEach((each) => each.close());
  });
  afterAll(() => provider.forceShutdown());

  test("all RPCs are walked", () => expect(names).toHaveLength(outer === 6 && inner === 6 ? 36 : 28));

  test.each(names)("every field of %s arrives", async (name) => {
    const [near, far] = [protocols[outer].find(name)!, protocols[inner].find(name)!];
    for (let round = 0; round <= 4; round++) {
      const requests = Array.from({ length: near.requestStream ? 3 : 1 }, () => fill(near.request, far.request, round));
      const responses = Array.from({ length: near.responseStream ? 3 : 1 }, () =>
        fill(far.response, near.response, round),
      );
      script = { responses: responses.map((response) => write(far.response, response)) };

      const call = client.makeBidiStreamRequest(near.path, asBytes, asBytes);
      for (const request of requests) call.write(write(near.request, request));
      const answers = await exchange(call.end());

      // Protocol 5 expects the configuration back. Terraform ignores what a provider makes of it.
      const echo = "prepared_config" in near.response.fields ? { prepared_config: Object.values(requests[0]!)[0] } : {};
      expect(script.requests?.map((bytes) => read(far.request, bytes))).toEqual(requests);
      expect(answers.map((bytes) => read(near.response, bytes))).toEqual(
        responses.map((response) => ({ ...response, ...echo })),
      );
    }
  });
});

test("the walk leaves out only the fields that one version lacks", () => {
  for (const name of protocols[6].names) {
    const [old, current] = [protocols[5].find(name), protocols[6].find(name)!];
    for (const part of old ? (["request", "response"] as const) : []) {
      fill(old![part], current[part], 0);
      fill(current[part], old![part], 0);
    }
  }
  expect([...oneSided].sort()).toEqual([
    "ClientCapabilities.computed_blocks_allowed",
    "ClientCapabilities.store_planned_private",
    "GetMetadata.Response.state_stores",
    "GetProviderSchema.Response.state_store_schemas",
    "PlanResourceChange.Request.planned_private",
    "PrepareProviderConfig.Response.prepared_config",
    "Schema.Attribute.nested_type",
    "Schema.Block.computed",
  ]);
});
