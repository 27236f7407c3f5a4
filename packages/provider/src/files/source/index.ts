export { hasChanged, stage, type Staged } from "./stage.js";
export { uploadStaged } from "./upload.js";
