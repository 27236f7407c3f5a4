import { allOf } from "../support/shell.js";
import api from "./api.js";
import build from "./build.js";
import docs from "./docs.js";

/** Writes every checked-in file that is generated from the built packages. With `--check`, fails if one is stale. */
export default async function refresh(args: string[]): Promise<void> {
  await build();
  await allOf([docs(args), api(args)]);
}
