import api from "./api.js";
import docs from "./docs.js";

/** Writes every checked-in file that is generated from the built packages. With `--check`, fails if one is stale. */
export default async function refresh(args: string[]): Promise<void> {
  await api(args);
  await docs(args);
}
