/** Whether an object or a map holds nothing but nulls and empty objects. */
export function isHollow(value: unknown): boolean {
  if (typeof value !== "object" || Array.isArray(value)) return false;
  return value === null || Object.values(value).every(isHollow);
}
