export { blocks, settings } from "./catalog.js";
export {
  createContext,
  type BlockContext,
  type BlockTraits,
  type BlockValue,
  type KeyChange,
  type Ownership,
  type SubBlock,
  type TakesEffect,
  type VolumeStep,
} from "./contract.js";
export { flag, remembered, splitWords, storageId, wordList, wordSet } from "./core/index.js";
export {
  composeBlocks,
  type ComposedBlocks,
  type HeldSlot,
  type HeldVolume,
  type TraitFilter,
} from "./core/compose.js";
export {
  afterRestart,
  atNextStart,
  atOnce,
  createBlockKit,
  field,
  group,
  hotplug,
  key,
  partsOf,
  refuse,
  setting,
  single,
  slotKeyed,
  slotMap,
  slotValue,
  warn,
  type BlockKit,
  type Codec,
  type Group,
  type Member,
  type Rules,
  type Scope,
  type StoredOptions,
  type Values,
} from "./qemu/index.js";
export { isDriveKey, parseDrive, type Drive } from "./drives/drive.js";
export { formatDiskSize, hasSize, parseDiskSize } from "./drives/size.js";
export { splitMark, withMark } from "./guest/mark.js";
