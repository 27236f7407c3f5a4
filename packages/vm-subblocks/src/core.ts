// All that a block is declared with, here or in another package.
export { setting, single, slotKeyed } from "./core/block.js";
export { key, partsOf, slotValue } from "./core/builders.js";
export { caseless, wordList, wordSet, type Codec } from "./core/codecs.js";
export { field } from "./core/field.js";
export { group, type Rules } from "./core/group.js";
export { hostOrMapping } from "./core/host-or-mapping.js";
export { refuse, warn, type Member, type Scope, type Values } from "./core/member.js";
export { slotMap } from "./core/slot-map.js";
export { storageId, volumeId } from "./core/spec-validators.js";
export type { StoredOptions } from "./core/stored.js";
