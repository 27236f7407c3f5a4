const WORKSPACE_ONLY = ["@terramox/source", "devDependencies", "scripts"];

/** The fields by which TypeScript's `node10` resolution, which knows no `exports`, finds each entry. */
function olderFields(exports) {
  const typesOf = (target) => target.require.replace(/\.cjs$/, ".d.cts");
  const subpaths = Object.entries(exports).filter(([path, target]) => path !== "." && typeof target !== "string");
  const paths = Object.fromEntries(subpaths.map(([path, target]) => [path.slice(2), [typesOf(target)]]));
  return {
    main: exports["."].require,
    types: typesOf(exports["."]),
    typesVersions: subpaths.length > 0 ? { "*": paths } : undefined,
  };
}

module.exports = {
  hooks: {
    /** A tarball has no sources, so it loses the export condition that points at them, and what builds them. */
    beforePacking(manifest) {
      if (manifest.private) return manifest;
      const whole = { ...manifest, ...olderFields(manifest.exports) };
      return JSON.parse(JSON.stringify(whole, (key, value) => (WORKSPACE_ONLY.includes(key) ? undefined : value)));
    },
  },
};
