// One window of real VS Code, with the real server and model, for a suite's cases to share.

import { after, before, it } from "node:test";
import { chromium, type Browser } from "playwright-core";
import type { CodeServer } from "./codeServer";
import { findTools } from "./tools";
import { PATIENCE_MS } from "./until";
import { Workbench } from "./workbench";

type Check = (name: string, body: () => Promise<void>) => void;

/** Returns an `it` that, on failing, prints the extension's log and spares the later cases from each waiting in vain. */
export function inOneWindow(editor: CodeServer, onOpen: (ui: Workbench) => void, settings: object = {}): Check {
  let browser: Browser | undefined;
  let failed = false;

  before(async () => {
    const tools = findTools();
    editor.configure({ "jdrift.server.path": tools.jdrift, "jdrift.timeBudgetMs": PATIENCE_MS, ...settings });
    const address = await editor.start(tools.codeServer);
    browser = await chromium.launch({ executablePath: tools.chromium, args: ["--disable-gpu", "--disable-quic"] });
    const page = await browser.newPage({ viewport: { width: 1100, height: 620 } });
    page.setDefaultTimeout(PATIENCE_MS);
    const ui = new Workbench(page);
    await ui.signIn(address, editor.password, editor.project);
    onOpen(ui);
  });

  after(async () => {
    try {
      await browser?.close();
    } finally {
      editor.stop();
    }
  });

  return (name, body) => {
    it(name, async (test) => {
      if (failed) {
        test.skip("an earlier case failed");
        return;
      }
      try {
        await body();
      } catch (error) {
        failed = true;
        test.diagnostic(editor.log().split("\n").slice(-30).join("\n"));
        throw error;
      }
    });
  };
}
