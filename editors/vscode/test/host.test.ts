// An editor with no model of its own, and a host that serves the one in use.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { CodeServer } from "./support/codeServer";
import { EXAMPLE, findTools } from "./support/tools";
import { LOADING_MS, until } from "./support/until";
import { inOneWindow } from "./support/window";
import type { Workbench } from "./support/workbench";

const LONGER_THAN_A_POLL_MS = 6000;

describe("a host in VS Code", () => {
  const { jdrift } = findTools();
  const onHost = { env: { ...process.env }, encoding: "utf8" } as const;
  const name = randomUUID();
  const token = execFileSync(jdrift, ["host", "token", "add", name], onHost).trim();
  const host = spawn(jdrift, ["host", "serve", "--port", "0"], onHost);
  let said = "";
  host.stderr.on("data", (chunk: Buffer) => (said += chunk.toString()));
  after(() => {
    host.kill();
    execFileSync(jdrift, ["host", "token", "revoke", name], onHost);
  });

  const editor = new CodeServer(EXAMPLE);
  const home = join(editor.project, "../home");
  Object.assign(process.env, { JDRIFT_HOME: home, HF_HUB_OFFLINE: "1", HF_HUB_CACHE: join(home, "hub") });
  let ui: Workbench;
  const check = inOneWindow(editor, (opened) => (ui = opened));

  check("connects, and keeps the token in one file alone", async () => {
    const url = await until(() => / at (http:\S+)/.exec(said)?.[1] ?? assert.fail(said), LOADING_MS);
    await ui.open("OrderBook.java");
    await ui.seeStatus(/Java 17 · degraded/, LOADING_MS);
    await ui.runWith("jdrift: Connect to Host", ["Your team's host", url], ["Your token", token]);
    await ui.seeStatus(/Java 17 · .+ · ready/, LOADING_MS);
    const holders = spawnSync("grep", ["-rlsF", "-D", "skip", token, join(editor.project, "..")], { encoding: "utf8" });
    assert.equal(holders.stdout.trim(), join(home, "host/choice.json"));
  });

  check("keeps an ignored file on this machine, and says so", async () => {
    const rules = join(editor.project, ".ignore");
    writeFileSync(rules, "Invoice.java\n");
    await ui.open("Invoice.java");
    await ui.seeStatus(/Java 8 · local only · ready/);
    rmSync(rules);
    await ui.open("OrderBook.java");
  });

  check("stays paused, and says nothing to the host, though the server restarts", async () => {
    const url = / at (http:\S+)/.exec(said)?.[1] ?? assert.fail(said);
    const requests = async () => {
      const metrics = await fetch(`${url}/metrics`, { headers: { Authorization: `Bearer ${token}` } });
      return (await metrics.text()).split("\n").filter((line) => /^jdrift_host_requests_total.*\/v1\//.test(line));
    };
    await ui.run("jdrift: Pause Suggestions");
    await ui.seeStatus(/paused/);
    await sleep(1000); // What was on its way arrives.
    const before = await requests();
    await sleep(LONGER_THAN_A_POLL_MS);
    await ui.run("jdrift: Restart Server");
    await sleep(LONGER_THAN_A_POLL_MS);
    await ui.seeStatus(/paused/, LOADING_MS);
    assert.deepEqual(await requests(), before);
    await ui.run("jdrift: Resume Suggestions");
    await ui.seeStatus(/Java 17 · .+ · ready/, LOADING_MS);
    assert.notDeepEqual(await requests(), before);
  });

  check("disconnects", async () => {
    await ui.run("jdrift: Disconnect from Host");
    await ui.seeStatus(/degraded/, LOADING_MS);
  });
});
