// Where the browser test finds its files and programs.

import { delimiter, join, resolve } from "node:path";
import { canRun } from "../../src/locate";

const EXTENSION = resolve(__dirname, "../.."); // Tests run as bundles in dist/test.
const REPOSITORY = resolve(EXTENSION, "../..");
const PATH = (process.env.PATH ?? "").split(delimiter);

export const VSIX = join(EXTENSION, "jdrift.vsix");
export const EXAMPLE = join(REPOSITORY, "examples/shop");
export const WEB_EXAMPLE = join(REPOSITORY, "examples/web");
export const CONSTRAINTS = join(REPOSITORY, "constraints.txt");
export const MADE_UP_JAVA = join(REPOSITORY, "tests/support/java.py");
export const PYTHON_TESTS = join(REPOSITORY, "tests");

export function findTools() {
  const install = "Run .ci/editors";
  return {
    chromium: find("CHROMIUM", "chromium", PATH, install),
    codeServer: find("CODE_SERVER", "code-server", [join(REPOSITORY, ".ci/tools/bin"), ...PATH], install),
    jdrift: find("JDRIFT_SERVER", "jdrift", [join(REPOSITORY, ".venv/bin")], "Run make run"),
  };
}

/** npm changes folder before it runs a script; a path that the user gave is relative to where they were. */
export function userPath(path: string): string {
  return resolve(process.env.INIT_CWD ?? "", path);
}

function find(variable: string, name: string, folders: string[], remedy: string): string {
  const given = process.env[variable];
  const candidates = given
    ? [userPath(given), ...PATH.map((folder) => resolve(folder, given))]
    : folders.map((folder) => resolve(folder, name));
  const program = candidates.find(canRun);
  if (!program) throw new Error(`Cannot find ${given ?? name}. ${remedy}, or set ${variable} to the program.`);
  return program;
}
