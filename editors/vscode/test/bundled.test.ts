// The installer, with shell scripts for Pythons. They make no environment, and note what they are asked.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { BundledServer } from "../src/bundled";
import { canRun } from "../src/locate";

const root = fs.mkdtempSync(join(tmpdir(), "jdrift-bundled-"));
after(() => fs.rmSync(root, { recursive: true }));

const SOUND = `case "$3" in
  venv) mkdir "$4/bin" && cp "$0" "$4/bin/python" && cp "$0" "$4/bin/jdrift" && echo "made by $0" ;;
  *) echo "$@" ;;
esac`;
const refusing = (why: string) => `echo "unsupported: ${why}" >&2; exit 1`;

async function install(pythons: Record<string, string>, extras = ["cpu"]): Promise<string> {
  const folder = fs.mkdtempSync(join(root, "case-"));
  fs.mkdirSync(join(folder, "server"));
  fs.writeFileSync(join(folder, "server", "jdrift.whl"), "");
  for (const [name, script] of Object.entries(pythons)) {
    fs.writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const server = new BundledServer(folder, join(folder, "storage"), { windows: false, home: folder, searchPath: folder, canRun });
  const lines: string[] = [];
  await server.install(extras, (line) => lines.push(line), new AbortController().signal);
  assert.ok(server.program());
  return lines.join("\n");
}

describe("choosing a Python", { skip: process.platform === "win32" }, () => {
  it("passes over one that has no wheels, and one that does not run", async () => {
    const log = await install({ python3: refusing("Python 3.15"), python: "exit 9", "python3.13": SOUND });
    assert.match(log, /made by .*python3\.13\n.*jdrift\.whl\[cpu\]$/);
  });

  it("asks for torch's wheels too when it is to train", async () => {
    assert.match(await install({ python3: SOUND }, ["cpu", "train"]), /platforms\.py cpu train\n[^]*\[cpu,train\]$/);
  });

  it("says what is missing", async () => {
    await assert.rejects(install({ python3: "exit 9", python: refusing("it needs macOS 14") }), { message: "it needs macOS 14" });
    await assert.rejects(install({}), /a Python from 3\.11 to 3\.14/);
  });
});
