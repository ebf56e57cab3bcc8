// The packaged extension in real VS Code, with the real server and model. The cases share one window, and run in order.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { writeAdapter } from "./support/adapter";
import { CodeServer, write } from "./support/codeServer";
import { EXAMPLE, findTools, MADE_UP_JAVA, userPath } from "./support/tools";
import { LOADING_MS, PATIENCE_MS, until } from "./support/until";
import { inOneWindow } from "./support/window";
import type { Workbench } from "./support/workbench";

const ORDER_BOOK = "orders/src/main/java/shop/OrderBook.java";
const ORIGINAL = readFileSync(join(EXAMPLE, ORDER_BOOK), "utf8");
const CANCEL = "    public void cancel(String id) {\n";
const BODY_LINE = ORIGINAL.slice(0, ORIGINAL.indexOf(CANCEL)).split("\n").length + 1;
const INDENT = " ".repeat(8);
// With one letter fewer, the IntelliSense list may open on the word `record`, and that hides ghost text.
const TYPED = "orders.rem";
const GHOST = "ove(id);";
const INSTALLING_MS = 10 * 60_000;

describe("in VS Code", () => {
  const tools = findTools();
  const python = join(dirname(tools.jdrift), "python");
  const editor = new CodeServer(EXAMPLE);
  let ui: Workbench;
  const check = inOneWindow(editor, (opened) => (ui = opened));

  // A project must not be able to choose the program that runs.
  write(join(editor.project, ".vscode/settings.json"), { "jdrift.server.path": "/chosen/by/the/project" });
  for (const name of ["venv", "pip"]) writeFileSync(join(editor.project, `${name}.py`), "raise SystemExit(9)");

  /** Replaces the body of `cancel` with `text`, key by key. */
  async function typeInCancel(text: string): Promise<void> {
    await ui.open("OrderBook.java", BODY_LINE);
    await ui.press("Shift+End");
    await ui.type(INDENT + text);
  }

  async function saveAndExpect(statement: string): Promise<void> {
    const file = join(editor.project, ORDER_BOOK);
    const saved = statSync(file).mtimeMs; // An earlier case may have saved the same text.
    await ui.press("ControlOrMeta+s");
    await until(() => assert.notEqual(statSync(file).mtimeMs, saved));
    const expected = ORIGINAL.replace(CANCEL, CANCEL + INDENT + statement);
    await until(() => assert.equal(readFileSync(file, "utf8"), expected));
  }

  async function loaded(): Promise<void> {
    const settled = await ui.seeStatus(/ready|degraded|stopped|not found/, LOADING_MS);
    assert.match(settled, /Java 17 · .+ · ready/);
  }

  const starts = () => editor.log().match(/Starting .* serve --stdio/g)?.length ?? 0;

  check("shows the level, the model and the state, in an untrusted workspace", async () => {
    await ui.open("OrderBook.java");
    await loaded();
    await ui.page.getByText("Restricted Mode", { exact: true }).waitFor();
  });

  check("offers ghost text, and Tab accepts it", async () => {
    await typeInCancel(TYPED);
    await ui.seeGhostText(GHOST);
    if (process.env.SCREENSHOT) await ui.page.screenshot({ path: userPath(process.env.SCREENSHOT) });
    await ui.press("Tab");
    await saveAndExpect("orders.remove(id);");
  });

  check("continues the item selected in the IntelliSense list", async () => {
    await typeInCancel("orde");
    await ui.selectInIntelliSense("orders");
    await ui.ghostTextLike(/^rs\.remove/);
    await ui.press("Tab"); // The first Tab belongs to the list.
    await ui.intelliSense.waitFor({ state: "hidden" });
    const rest = await ui.ghostTextLike(/^\.remove/);
    await ui.press("Tab");
    await saveAndExpect(`orders${rest}`);
  });

  check("continues the member that is selected in a list that a dot opens", async () => {
    const typed = "Order order = orders.get(id); place(new Order(id, order.";
    await typeInCancel(typed);
    await ui.intelliSense.waitFor();
    await ui.selectInIntelliSense("customer");
    await ui.ghostTextLike(/^customer\(\), order\.quantity/);
    await ui.press("Tab");
    await ui.intelliSense.waitFor({ state: "hidden" });
    const rest = await ui.ghostTextLike(/^, order\.quantity/);
    await ui.press("Tab");
    await saveAndExpect(`${typed}customer()${rest}))`);
  });

  check("follows the active file's level", async () => {
    await ui.open("Invoice.java");
    await ui.seeStatus(/Java 8 · .+ · ready/);
    await ui.open("pom.xml");
    await ui.statusBar.waitFor({ state: "hidden" });
    await ui.open("OrderBook.java");
    await ui.seeStatus(/jdrift: Java 17/);
  });

  check("is silent while paused, and suggests again when resumed", async () => {
    await ui.chooseFromStatusBar("Pause Suggestions");
    await ui.seeStatus(/paused/);
    await typeInCancel(TYPED);
    await sleep(3000); // There is no event for a suggestion that does not come.
    assert.equal(await ui.ghostText(), "");

    await ui.chooseFromStatusBar("Resume Suggestions");
    await ui.seeStatus(/ready/);
    await typeInCancel(TYPED);
    await ui.seeGhostText(GHOST);
  });

  check("restarts the server", async () => {
    const earlier = starts();
    await ui.run("jdrift: Restart Server");
    await until(() => assert.equal(starts(), earlier + 1));
    await loaded();
    await typeInCancel(TYPED);
    await ui.seeGhostText(GHOST);
  });

  check("adds the import that an accepted suggestion needs, and one undo takes back both", async () => {
    // A name that no open file has, or Tab would take it from the IntelliSense list.
    await typeInCancel("List<Order> all = new LinkedL");
    await ui.seeGhostText("ist<>();");
    await ui.press("Tab");
    await ui.seeLine("import java.util.LinkedList;");
    await until(async () => {
      await ui.press("ControlOrMeta+s");
      const saved = readFileSync(join(editor.project, ORDER_BOOK), "utf8");
      assert.match(saved, /HashMap;\nimport java\.util\.LinkedList;\nimport[^]*new LinkedList<>\(\);/);
    });
    await ui.press("ControlOrMeta+z");
    await saveAndExpect("List<Order> all = new LinkedL");
  });

  /** Leaves the cursor in `{▮}` of a new getter below `cancel`, and returns the body that is offered. */
  async function beginGetter(): Promise<string> {
    await ui.open("OrderBook.java", BODY_LINE + 1);
    await ui.run("Insert Line Below"); // Enter could go to an IntelliSense list that has opened late.
    await ui.type("public Map<String, Order> getOrders() {");
    return (await ui.ghostTextLike(/return (this\.)?orders;/)).replace("}", "").trim();
  }

  /** Checks the new getter's lines, and takes it out again. */
  async function expectGetter(body: string): Promise<void> {
    const file = join(editor.project, ORDER_BOOK);
    const end = `    }\n    public Map<String, Order> getOrders() {\n${INDENT}${body}\n    }\n}\n`;
    await until(async () => {
      await ui.press("ControlOrMeta+s");
      assert.equal(readFileSync(file, "utf8").slice(-end.length), end);
    });
    await ui.open("OrderBook.java", BODY_LINE + 2);
    for (const key of ["Shift+ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown", "Delete"]) await ui.press(key);
  }

  check("puts a new method's closing brace on a line of its own", async () => {
    const body = await beginGetter();
    await ui.press("Tab");
    await expectGetter(body);
  });

  check("moves the closing brace down when the user accepts one word and types on", async () => {
    await beginGetter();
    // The first word is the line break with its indentation, and the second is `return`.
    await ui.press("ControlOrMeta+ArrowRight");
    await ui.press("ControlOrMeta+ArrowRight");
    await ui.ghostTextLike(/^ +(this\.)?orders;/);
    await ui.type(" null;");
    await expectGetter("return null;");
  });

  check("follows a change of level in the build", async () => {
    const pom = join(editor.project, "orders/pom.xml");
    const original = readFileSync(pom, "utf8");
    const above = original.slice(0, original.indexOf(">17<") + 1).split("\n");
    await ui.open("orders/pom.xml", above.length, (above.at(-1) ?? "").length + 1);
    for (const key of ["Delete", "Delete", "2", "1", "ControlOrMeta+s"]) await ui.press(key);
    await until(() => assert.equal(readFileSync(pom, "utf8"), original.replace(">17<", ">21<")));
    await ui.open("OrderBook.java");
    await ui.seeStatus(/jdrift: Java 21/);
    // As a checkout would, with no event in the editor.
    writeFileSync(pom, original);
    await ui.seeStatus(/jdrift: Java 17/);
  });

  check("opens a log that holds no source text", async () => {
    await ui.chooseFromStatusBar("Open Log");
    await ui.output.waitFor();
    assert.doesNotMatch(editor.log(), /orders\.re|ove\(id\)|String id/);
    assert.deepEqual(await ui.toasts.allTextContents(), []);
    await ui.open("OrderBook.java");
  });

  check("installs an adapter for one level, and rolls it back", async () => {
    const folder = writeAdapter(join(editor.project, "../modern"));
    await ui.runWith("jdrift: Install Adapter", ["PEFT folder", folder], ["which Java level", "17"], ["Every workspace", "Only"]);
    await ui.seeStatus(/Java 17 · .+ \+ modern · ready/);
    await ui.open("Invoice.java");
    await ui.seeStatus(/Java 8 · (?!.*modern).+ · ready/);
    await ui.open("OrderBook.java");
    await ui.runWith("jdrift: Roll Back Adapter", ["(serving)", "17"]);
    await ui.seeStatus(/Java 17 · [^+]+ \+ built-in Java 17 · ready/);
  });

  check("cancels a training", async () => {
    const trainings = () => execFileSync("ps", ["-A", "-ww", "-o", "args"], { encoding: "utf8" }).includes(`-- ${editor.project}`);
    // Enough code that the training would go on for minutes.
    execFileSync(python, [MADE_UP_JAVA, join(editor.project, "large"), "17"]);
    await until(async () => {
      await ui.run("Notifications: Clear All Notifications");
      assert.deepEqual(await ui.toasts.allInnerTexts(), []);
    });
    await ui.runWith("jdrift: Train Adapter", ["Train on Public Code", "This Workspace"]);
    await until(() => assert.ok(trainings()));
    const training = ui.toasts.filter({ hasText: "Training an adapter for Java 17" });
    await training.getByRole("button", { name: "Cancel" }).click();
    await until(() => assert.ok(!trainings()));
    await sleep(1000); // There is no event for a complaint that does not come.
    assert.deepEqual(await ui.toasts.filter({ hasText: /jdrift: |Abort|Interrupt/ }).allInnerTexts(), []);
    rmSync(join(editor.project, "large"), { recursive: true });
  });

  check("reports a setting that names no program", async () => {
    editor.configure({ "jdrift.server.path": "~/no/such/jdrift" });
    await ui.seeStatus(/server not found/);
    const toast = ui.toasts.filter({ hasText: "/no/such/jdrift, which is not a program" });
    await toast.getByRole("button", { name: "Open Setting" }).click();
    await ui.settingsEditor.locator('[data-key="jdrift.server.path"]').waitFor();
    await ui.press("Escape");
    await ui.open("OrderBook.java");
  });

  check("reports a server that does not start", async () => {
    const broken = join(editor.project, "../broken");
    writeFileSync(broken, "#!/bin/sh\necho 'No module named jdrift' >&2\nexit 3\n", { mode: 0o755 });
    editor.configure({ "jdrift.server.path": broken, "jdrift.device": "cpu" });
    await ui.seeStatus(/stopped/);
    await ui.toasts.getByText("did not start: it exited with code 3").waitFor();
    await until(() => assert.match(editor.log(), /broken serve --stdio --device cpu[^]*No module named jdrift/));
  });

  check("offers to install a server when there is none, and then suggests with it", async () => {
    editor.configure({ "jdrift.timeBudgetMs": PATIENCE_MS });
    await ui.seeStatus(/server not found/);
    const offer = ui.toasts.filter({ hasText: /not on PATH.*Install the one/ });
    await offer.getByRole("button", { name: "Install", exact: true }).click();
    await ui.toasts.getByText(/Installing the jdrift server/).waitFor();
    await ui.seeStatus(/Java 17 · .+ · ready/, INSTALLING_MS);
    assert.match(editor.log(), /Starting \S+globalStorage\S+jdrift serve/);
    await typeInCancel(TYPED);
    await until(async () => assert.match(await ui.ghostText(), /^ove/));
  });

  check("offers to add torch when a training needs it, and then trains", async () => {
    const started = () => [...editor.log().matchAll(/Starting (\S+)\/bin\/jdrift serve/g)].at(-1)?.[1] ?? "";
    const light = started();
    // The environment borrows this checkout's packages, so torch has to be hidden from it.
    const [packages = ""] = readdirSync(join(light, "lib")).map((name) => join(light, "lib", name, "site-packages"));
    writeFileSync(join(packages, "light.pth"), "import sys; sys.modules['torch'] = None\n");
    await ui.runWith("jdrift: Train Adapter", ["Train on Public Code", "This Workspace"]);
    await ui.toasts.filter({ hasText: "Training needs PyTorch" }).getByRole("button", { name: "Install", exact: true }).click();
    await ui.toasts.getByText("there is too little Java").waitFor({ timeout: INSTALLING_MS });
    assert.notEqual(started(), light);
  });
});
