import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

// What each package's source may import from the others. `name/*` allows every entry point.
const arrows = {
  protocol: [],
  mux: ["protocol/*"],
  attribute: ["protocol/values"],
  framework: ["protocol/*", "attribute/*"],
  "pve-client": [],
  "vm-subblocks": ["attribute/*", "pve-client/config"],
  provider: ["protocol/*", "mux/*", "attribute/*", "framework/*", "pve-client/*", "vm-subblocks/*"],
  "pve-simulator": [],
  acctest: [],
};

const tests = ["**/*.test.ts", "**/*.test-d.ts", "**/test/**"];

function importsOf(name, ...more) {
  const allowed = arrows[name].map((entry) => entry.replace("/*", "(/.*)?")).join("|");
  const patterns = [
    { regex: `^@terramox/(?!(${allowed})$)`, message: `${name} may not import this: see docs/architecture.md.` },
    { regex: "^\\.\\./.*/src/", message: "Import another package by its name." },
    ...more,
  ];
  return { "no-restricted-imports": ["error", { patterns }] };
}

const pure = { regex: "^node:", message: "Sub-blocks are pure functions." };
const ownFolder = { regex: "^\\.\\./[^./][^/]*/", message: "Blocks do not import each other." };

export default defineConfig(
  globalIgnores([
    "**/dist/",
    "**/.types/",
    "**/generated/",
    "**/fixtures/",
    "packages/*/release/",
    "examples/*/release/",
    ".tools/",
  ]),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["**/*.ts"], extends: [tseslint.configs.recommended] },
  {
    files: ["{packages,examples}/*/src/**/*.ts"],
    ignores: tests,
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: "./tsconfig.json", tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-non-null-assertion": "error",
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
      "@typescript-eslint/require-await": "off",
    },
  },
  {
    files: ["**/*.ts"],
    rules: { "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }] },
  },
  ...Object.keys(arrows).map((name) => ({
    files: [`packages/${name}/src/**/*.ts`],
    ignores: tests,
    rules: name === "vm-subblocks" ? importsOf(name, pure) : importsOf(name),
  })),
  {
    files: ["packages/vm-subblocks/src/blocks/*/*.ts"],
    ignores: tests,
    rules: importsOf("vm-subblocks", pure, ownFolder),
  },
);
