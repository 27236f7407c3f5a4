// All that a block is declared with. index.ts publishes the part that a block in another package needs.
export type { VolumeStep } from "./contract.js";
export { setting, single, slotKeyed } from "./core/block.js";
export { key, partsOf, slotValue } from "./core/builders.js";
export { caseless, decodeUrl, flag, splitWords, urlEncoded, wordList, wordSet, type Codec } from "./core/codecs.js";
export { field, remembered } from "./core/field.js";
export { group, type Group, type Rules } from "./core/group.js";
export { hostOrMapping } from "./core/host-or-mapping.js";
export { refuse, refuseStale, warn, type Member, type Scope, type Values } from "./core/member.js";
export { slotMap } from "./core/slot-map.js";
export { storageId, volumeId } from "./core/spec-validators.js";
export type { StoredOptions } from "./core/stored.js";
