import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { canRun, locate, type Machine } from "../src/locate";

function machine(windows: boolean, home: string, searchPath: string, programs: string[]): Machine {
  return { windows, home, searchPath, canRun: (file) => programs.includes(file) };
}

// Each has programs that a relative path would reach in the working folder.
const UNIX = machine(false, "/home/u", ":.:bin:/usr/bin:/opt/bin", [
  "jdrift",
  "bin/jdrift",
  "/opt/bin/jdrift",
  "/home/u/env/jdrift",
]);
const WINDOWS = machine(true, "C:\\Users\\u", '.;;C:\\Windows;"C:\\Program Files\\Py"', [
  "jdrift.exe",
  "bin\\jdrift.exe",
  "C:\\Program Files\\Py\\jdrift.exe",
  "C:\\Users\\u\\env\\jdrift.exe",
]);

/** `expected` is the program, or a pattern for the problem. */
function check(on: Machine, setting: string, expected: string | RegExp): void {
  it(`${on.windows ? "Windows" : "Unix"}: '${setting}' gives ${String(expected)}`, () => {
    const found = locate(setting, on);
    if (typeof expected === "string") assert.deepEqual(found, { program: expected });
    else assert.match("problem" in found ? found.problem : "", expected);
  });
}

describe("finding the server", () => {
  check(UNIX, "", "/opt/bin/jdrift");
  check(UNIX, "jdrift", "/opt/bin/jdrift");
  check(UNIX, " ~/env/jdrift ", "/home/u/env/jdrift");
  check(UNIX, "/gone/jdrift", /is not a program/);
  check(UNIX, "other", /names other, which is not on PATH/);
  check(UNIX, "bin/jdrift", /must be absolute/);
  check({ ...UNIX, searchPath: ":.:bin" }, "", /server is not on PATH/);
  check(WINDOWS, "", "C:\\Program Files\\Py\\jdrift.exe");
  check(WINDOWS, "~/env/jdrift", "C:\\Users\\u\\env\\jdrift.exe");
  check(WINDOWS, '"~\\env\\jdrift.exe"', "C:\\Users\\u\\env\\jdrift.exe");
  check(WINDOWS, "bin\\jdrift", /must be absolute/);
  check(WINDOWS, "C:jdrift", /must be absolute/);

  it("does not take a folder for a program", () => {
    assert.equal(canRun(__dirname), false);
    assert.equal(canRun(process.execPath), true);
  });
});
