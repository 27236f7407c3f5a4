/** A declaration that Terraform could not accept, or with an option that would have no effect. */
export class SchemaError extends Error {
  override readonly name = "SchemaError";
}
