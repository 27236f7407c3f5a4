/** Gives a function that makes an object with the entries' names, and `visit`'s answer under each. */
export function mapperOf<Item>(
  entries: readonly (readonly [name: string, item: Item])[],
): <T>(visit: (item: Item, name: string) => T) => Record<string, T> {
  let nulls: object | undefined;
  return <T>(visit: (item: Item, name: string) => T) => {
    // An object that is built key by key turns into a slow dictionary when it is wide. A copy of a parsed one does not.
    nulls ??= JSON.parse(JSON.stringify(Object.fromEntries(entries.map(([name]) => [name, null])))) as object;
    const result: Record<string, T> = { ...nulls };
    for (const [name, item] of entries) {
      const value = visit(item, name);
      if (value !== null) result[name] = value;
    }
    return result;
  };
}
