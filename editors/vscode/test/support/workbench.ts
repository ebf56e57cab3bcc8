// VS Code as a user meets it. Everything that depends on its markup is here.

import assert from "node:assert/strict";
import { basename } from "node:path";
import type { Locator, Page } from "playwright-core";
import { until } from "./until";

export class Workbench {
  readonly statusBar: Locator;
  readonly toasts: Locator;
  readonly intelliSense: Locator;
  readonly settingsEditor: Locator;
  readonly output: Locator;
  private readonly editor: Locator;
  private readonly picker: Locator;

  constructor(readonly page: Page) {
    this.statusBar = page.locator('[id="jdrift.jdrift.status"]');
    this.toasts = page.locator(".notification-toast");
    this.intelliSense = page.locator(".suggest-widget.visible");
    this.settingsEditor = page.locator(".settings-editor");
    this.output = page.locator(".output-view .view-lines");
    this.editor = page.locator(".editor-instance .monaco-editor");
    this.picker = page.locator(".quick-input-widget");
  }

  async signIn(address: string, password: string, folder: string): Promise<void> {
    await this.page.request.post(`${address}/login`, { form: { password } });
    await this.page.goto(`${address}/?folder=${encodeURIComponent(folder)}`);
    await this.page.getByRole("treeitem", { name: "pom.xml" }).waitFor();
  }

  async open(name: string, line = 1, column = 1): Promise<void> {
    await this.pick(`${name}:${line}:${column}`, basename(name));
    await this.page.locator(`.editor-instance .monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  }

  async run(command: string): Promise<void> {
    await this.pick(`>${command}`, command);
  }

  /** Runs a command that asks questions, and gives these answers. */
  async runWith(command: string, ...answers: [question: string, answer: string][]): Promise<void> {
    await this.choose(`>${command}`, command);
    for (const [question, answer] of answers) {
      await this.picker.getByText(question).first().waitFor();
      await this.picker.locator("input[type=text], input[type=password]").fill(answer);
      await this.press("Enter");
    }
  }

  async chooseFromStatusBar(label: string): Promise<void> {
    await this.statusBar.click();
    await this.picker.getByRole("option", { name: label }).click();
    await this.picker.waitFor({ state: "hidden" });
  }

  async selectInIntelliSense(label: string): Promise<void> {
    if (!(await this.intelliSense.isVisible())) await this.press("Control+Space");
    const selected = this.intelliSense.locator(".monaco-list-row.focused .label-name");
    await selected.waitFor();
    await until(async () => {
      await this.press("ArrowDown");
      assert.equal(await selected.textContent(), label);
    });
  }

  async type(text: string): Promise<void> {
    await this.page.keyboard.type(text, { delay: 60 });
  }

  async press(key: string): Promise<void> {
    await this.page.keyboard.press(key);
  }

  async ghostText(): Promise<string> {
    const parts = this.editor.locator(".ghost-text-decoration, .ghost-text-decoration-preview, .ghost-text");
    return (await parts.allTextContents()).join("").replaceAll("\u00a0", " ");
  }

  async seeGhostText(expected: string, patience?: number): Promise<void> {
    await until(async () => assert.equal(await this.ghostText(), expected), patience);
  }

  /** For where it is a close call how much of the statement is shown. */
  async ghostTextLike(expected: RegExp, patience?: number): Promise<string> {
    return until(async () => {
      const text = await this.ghostText();
      assert.match(text, expected);
      return text;
    }, patience);
  }

  /** Unlike saving, this ends no undo step. */
  async seeLine(text: string, timeout?: number): Promise<void> {
    await this.editor.locator(".view-line", { hasText: text }).waitFor({ timeout });
  }

  async seeStatus(expected: RegExp, patience?: number): Promise<string> {
    return until(async () => {
      const text = (await this.statusBar.allTextContents()).join("");
      assert.match(text, expected);
      return text;
    }, patience);
  }

  private async pick(query: string, label: string): Promise<void> {
    await this.choose(query, label);
    await this.picker.waitFor({ state: "hidden" });
  }

  /** Starts over if the box does not open or its list is stale, as happens while the editor is still loading. */
  private async choose(query: string, label: string): Promise<void> {
    const timeout = 10_000;
    await until(async () => {
      await this.press("F1");
      await this.picker.locator("input[type=text]").fill(query, { timeout });
      await this.picker.locator(".label-name").getByText(label, { exact: true }).first().click({ timeout });
    });
  }
}
