// Stands in for Red Hat's Java extension: its member list after `order.`, with snippets, and its API for classpaths.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A folder is a project if it has this file, which lists the jars of the scopes `runtime` and `test`. */
export const RESOLVED = "resolved.json";
export const UPDATE = "Reload Projects";
export const IMPORT = "Import Projects";

const MANIFEST = {
  name: "java",
  publisher: "redhat",
  version: "1.0.0",
  engines: { vscode: "^1.91.0" },
  main: "main.js",
  activationEvents: ["onLanguage:java"],
  capabilities: { untrustedWorkspaces: { supported: true } },
  contributes: { commands: [UPDATE, IMPORT].map((title) => ({ command: title, title })) },
};

const MAIN = `
const { existsSync, readFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { CompletionItem, CompletionItemKind, EventEmitter, SnippetString, Uri, commands, languages } = require("vscode");
const MEMBERS = { customer: "customer()", equals: "equals(\${1:o})", quantity: "quantity()" };

function provideCompletionItems(document, position) {
  if (!/\\border\\.\\w*$/.test(document.lineAt(position).text.slice(0, position.character))) return [];
  return Object.entries(MEMBERS).map(([name, snippet]) =>
    Object.assign(new CompletionItem(name, CompletionItemKind.Method), { insertText: new SnippetString(snippet) }));
}

async function getClasspaths(uri, { scope }) {
  let root = Uri.parse(uri).fsPath;
  for (; !existsSync(join(root, "${RESOLVED}")); root = dirname(root)) {
    if (root === dirname(root)) throw new Error("Given URI does not belong to any Java project.");
  }
  const jars = JSON.parse(readFileSync(join(root, "${RESOLVED}"), "utf8"))[scope];
  // Java writes a file's URI with one slash.
  return { projectRoot: "file:" + encodeURI(root), classpaths: [join(root, "target/classes"), ...jars], modulepaths: [] };
}

function eventOf(command) {
  const emitter = new EventEmitter();
  commands.registerCommand(command, () => emitter.fire());
  return emitter.event;
}

exports.activate = () => {
  languages.registerCompletionItemProvider("java", { provideCompletionItems }, ".");
  return {
    serverReady: async () => true,
    getClasspaths,
    onDidClasspathUpdate: eventOf("${UPDATE}"),
    onDidProjectsImport: eventOf("${IMPORT}"),
  };
};
`;

export function writeJavaExtension(folder: string): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify(MANIFEST));
  writeFileSync(join(folder, "main.js"), MAIN);
}
