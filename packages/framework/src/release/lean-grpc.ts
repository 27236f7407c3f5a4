import type { Plugin } from "esbuild";

const NAMESPACE = "lean-grpc";
const IN_GRPC = /[\\/]@grpc[\\/]grpc-js[\\/]/;

/** Keeps what grpc-js imports for its rarer features out of every launch. */
export const leanGrpc: Plugin = {
  name: NAMESPACE,
  setup(build) {
    build.onResolve({ filter: /^(dns|http|zlib|@grpc\/proto-loader)$/ }, ({ path, importer, namespace }) => {
      if (namespace === NAMESPACE) return { path, external: true };
      return IN_GRPC.test(importer) ? { path, namespace: NAMESPACE } : undefined;
    });
    // Only channelz and ORCA use it, to read .proto files that a bundle does not have. It is a third of all the code.
    build.onLoad({ filter: /proto-loader/, namespace: NAMESPACE }, () => ({ contents: "module.exports = {};" }));
    // Node's modules for name resolution, proxies and compression load on first use.
    build.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => ({
      contents: `module.exports = new Proxy({}, { get: (_, name) => require("${path}")[name] });`,
    }));
  },
};
