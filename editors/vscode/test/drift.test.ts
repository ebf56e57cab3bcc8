// The whole loop in real VS Code, with a tiny model: saves, alarm, training, gate, swap and recovery.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { describe } from "node:test";
import { CodeServer } from "./support/codeServer";
import { EXAMPLE, findTools, PYTHON_TESTS } from "./support/tools";
import { LOADING_MS, until } from "./support/until";
import { inOneWindow } from "./support/window";
import type { Workbench } from "./support/workbench";

const TRAINING_MS = 15 * 60_000;
const FIRST_STATEMENT_LINE = 6;

interface Row {
  current: boolean;
  comparisons: { cause: string; exact_match: number; reference_exact_match: number | null }[];
}

describe("drift in VS Code", () => {
  const { jdrift } = findTools();
  const editor = new CodeServer(EXAMPLE);
  const home = (process.env.JDRIFT_HOME = join(editor.project, "../home"));
  execFileSync(join(dirname(jdrift), "python"), ["-m", "support.drifting", home, editor.project], { cwd: PYTHON_TESTS });
  let ui: Workbench;
  const check = inOneWindow(editor, (opened) => (ui = opened));
  const alarm = () => ui.toasts.filter({ hasText: /In orders, at Java 17, idioms such as String.isBlank are completed 0%/ });

  check("offers to train the levels of a model that has no adapters", async () => {
    await ui.open("Made00.java");
    await ui.seeStatus(/Java 17 · tiny · ready/, LOADING_MS);
    await ui.toasts.filter({ hasText: "no adapter for Java 17" }).getByRole("button", { name: "Train Adapters" }).waitFor();
    await ui.run("Notifications: Clear All Notifications");
  });

  check("raises the alarm once files with a newer idiom have been saved", async () => {
    for (let number = 10; number < 22; number++) {
      await ui.open(`Made${number}.java`);
      await ui.type(" ");
      await ui.press("ControlOrMeta+s");
    }
    await ui.seeStatus(/Java 17 · tiny · drifting/, LOADING_MS);
    await alarm().waitFor();
  });

  check("trains from the notification, and serves what passes the gate without a restart", async () => {
    await alarm().getByRole("button", { name: "Train on This Workspace" }).click();
    await ui.toasts.getByText(/exact on held-out code/).waitFor({ timeout: TRAINING_MS });
    await ui.seeStatus(/Java 17 · tiny \+ java17-\w+ · ready/);
    assert.equal(editor.log().match(/Starting .* serve --stdio/g)?.length, 1);
    assert.equal(await alarm().count(), 0);
  });

  check("then gets the idiom in new code, where what it replaced does not", async () => {
    await ui.open("Made30.java", FIRST_STATEMENT_LINE - 1);
    await ui.press("End");
    await ui.type("\nif (name.isBlank()) {}");
    await ui.press("ControlOrMeta+s");
    await until(() => {
      const { stdout, status } = spawnSync(jdrift, ["drift", "--json"], { encoding: "utf8" });
      const now = (JSON.parse(stdout) as Row[]).find((row) => row.current);
      const trial = now?.comparisons.find((one) => one.cause === "worse adapter");
      assert.deepEqual([status, trial?.exact_match, trial?.reference_exact_match], [0, 1, 0]);
    }, LOADING_MS);
  });
});
