/**
 * Gives as many of `size` items as possible a partner of their own among `candidates`, by index. Taking the first that
 * fits is not enough: an item that leaves a value open could take the only partner of one that states it.
 *
 * An item prefers the candidate at its own index, and keeps it for good if `ordered`.
 */
export function matchUp(
  size: number,
  candidates: number,
  fits: (item: number, candidate: number) => boolean,
  ordered = false,
): (number | undefined)[] {
  const partners = Array.from({ length: size }, (_, item) =>
    item < candidates && fits(item, item) ? item : undefined,
  );
  const owners = Array.from({ length: candidates }, (_, candidate) => partners[candidate]);

  const place = (item: number, asked: Set<number>): boolean => {
    const yields = (owner: number | undefined, candidate: number): boolean => {
      if (owner === undefined || (ordered && owner === candidate) || asked.has(owner)) return false;
      return fits(item, candidate) && place(owner, asked.add(owner));
    };
    let found = owners.findIndex((owner, candidate) => owner === undefined && fits(item, candidate));
    if (found < 0) found = owners.findIndex(yields);
    if (found < 0) return false;
    [partners[item], owners[found]] = [found, item];
    return true;
  };
  for (let item = 0; item < size; item++) if (partners[item] === undefined) place(item, new Set());
  return partners;
}
