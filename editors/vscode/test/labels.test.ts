import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { statusLabel } from "../src/labels";
import type { Status } from "../src/protocol";

const READY: Status = {
  java: 17,
  source: "pom.xml:12",
  model: "Salesforce/codet5p-220m",
  model_reason: null,
  stand_in: null,
  model_check: null,
  adapter: null,
  adapter_java: null,
  adapter_problem: null,
  device_reason: null,
  device: "cpu",
  host: null,
  local_only: null,
  state: "ready",
  reason: null,
  refusal: null,
  veto: null,
  drift: null,
  monitoring_problem: null,
  libraries_problem: null,
};

function check(change: Partial<Status>, text: string, tooltip: RegExp): void {
  it(text, () => {
    const label = statusLabel({ ...READY, ...change });
    assert.equal(label.text, text);
    assert.match(label.tooltip, tooltip);
  });
}

describe("the status bar", () => {
  check({}, "$(check) jdrift: Java 17 · codet5p-220m · ready", /^Java 17: pom.xml:12$/m);
  check(
    { host: "https://team.example", local_only: "this file is outside the workspace" },
    "$(check) jdrift: Java 17 · codet5p-220m · local only · ready",
    /^Local only: this file is outside the workspace$/m,
  );
  check(
    { java: 21, adapter: "team/java-17", adapter_java: 17 },
    "$(check) jdrift: Java 21 · codet5p-220m + java-17 · ready",
    /Adapter for Java 17: team\/java-17/,
  );
  check(
    { adapter: "team/java-17 + /trained/shop", adapter_java: 17 },
    "$(check) jdrift: Java 17 · codet5p-220m + java-17 + shop · ready",
    /team\/java-17 \+ \/trained\/shop/,
  );
  check(
    {
      drift: { workspace: "/w", java: 17, model: "m", adapter: null, verdict: "drifting", summary: "31% exact.", cause: "newer java", remedy: "built-in", command: ["adapter", "built-in", "on"] },
    },
    "$(graph-line) jdrift: Java 17 · codet5p-220m · drifting",
    /^Drift: drifting\. 31% exact\.\nTo fix it: jdrift adapter built-in on$/m,
  );
  check(
    { host: "https://team.example", model: null, state: "degraded" },
    "$(warning) jdrift: Java 17 · degraded",
    /^Host: https:\/\/team.example$/m,
  );
  check(
    { java: 8, veto: "java.util.List.of needs Java 9" },
    "$(check) jdrift: Java 8 · codet5p-220m · ready",
    /rewritten: java.util.List.of needs Java 9/,
  );
  check(
    { model: "HuggingFaceTB/SmolLM2-135M", model_reason: "no download", stand_in: "no download", model_check: "Timing" },
    "$(check) jdrift: Java 17 · SmolLM2-135M (fallback) · ready",
    /Why this model: no download\nIn the background: Timing/,
  );
  check(
    { java: null, model: null, state: "loading", reason: "exporting" },
    "$(loading~spin) jdrift: Java level unknown · loading",
    /loading \(exporting\)/,
  );
  check(
    { model: "C:\\models\\$(bug)\\", state: "degraded", refusal: "too large" },
    "$(warning) jdrift: Java 17 · \\$(bug) · degraded",
    /refused: too large/,
  );
});
