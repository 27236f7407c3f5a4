export { staleDocs, writeDocs, type Pages } from "./files.js";
export { renderDocs, type DocsOptions } from "./render.js";
