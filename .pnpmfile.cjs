const WORKSPACE_ONLY = ["@terramox/source", "devDependencies", "scripts"];

module.exports = {
  hooks: {
    /** A tarball has no sources, so it loses the export condition that points at them, and what builds them. */
    beforePacking: (manifest) =>
      JSON.parse(JSON.stringify(manifest, (key, value) => (WORKSPACE_ONLY.includes(key) ? undefined : value))),
  },
};
