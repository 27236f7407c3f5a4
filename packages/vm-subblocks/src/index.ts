export { blocks, settings } from "./catalog.js";
export {
  createContext,
  type BlockContext,
  type BlockValue,
  type Ownership,
  type SubBlock,
  type VolumeStep,
} from "./contract.js";
export {
  field,
  group,
  key,
  partsOf,
  refuse,
  setting,
  single,
  slotKeyed,
  slotMap,
  slotValue,
  warn,
  type Codec,
  type Group,
  type Member,
  type Rules,
  type Scope,
  type StoredOptions,
  type Values,
} from "./core.js";
export { isDriveKey, parseDrive, type Drive } from "./drives/drive.js";
export { formatDiskSize, parseDiskSize } from "./drives/size.js";
