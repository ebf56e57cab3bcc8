// An extension that opens the IntelliSense list after `order.`, with snippets, as Red Hat's Java extension does.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const MANIFEST = {
  name: "members",
  publisher: "test",
  version: "1.0.0",
  engines: { vscode: "*" },
  main: "main.js",
  activationEvents: ["onLanguage:java"],
  capabilities: { untrustedWorkspaces: { supported: true } },
};

const MAIN = `
const { CompletionItem, CompletionItemKind, SnippetString, languages } = require("vscode");
const MEMBERS = { customer: "customer()", equals: "equals(\${1:o})", quantity: "quantity()" };
exports.activate = () => languages.registerCompletionItemProvider("java", {
  provideCompletionItems(document, position) {
    if (!/\\border\\.\\w*$/.test(document.lineAt(position).text.slice(0, position.character))) return [];
    return Object.entries(MEMBERS).map(([name, snippet]) =>
      Object.assign(new CompletionItem(name, CompletionItemKind.Method), { insertText: new SnippetString(snippet) }));
  },
}, ".");
`;

export function writeMemberList(folder: string): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify(MANIFEST));
  writeFileSync(join(folder, "main.js"), MAIN);
}
