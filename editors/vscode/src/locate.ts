// Finds the server. Nothing is resolved against a working folder, which could be a stranger's project.

import { accessSync, constants, statSync } from "node:fs";
import * as path from "node:path";

export type Located = { program: string } | { problem: string };

export interface Machine {
  windows: boolean;
  home: string;
  searchPath: string;
  canRun: (file: string) => boolean;
}

export function locate(setting: string, machine: Machine): Located {
  const paths = machine.windows ? path.win32 : path.posix;
  const given = unquote(setting.trim());
  const startsAtHome = given.startsWith("~/") || given.startsWith(`~${paths.sep}`);
  const wanted = startsAtHome ? paths.join(machine.home, given.slice(2)) : given || "jdrift";
  // On Windows only .exe, which is what pip makes: a .cmd or .bat would need a shell.
  const file = machine.windows && !/\.exe$/i.test(wanted) ? `${wanted}.exe` : wanted;

  if (paths.isAbsolute(file)) {
    return machine.canRun(file)
      ? { program: file }
      : { problem: `jdrift.server.path names ${file}, which is not a program.` };
  }
  if (paths.basename(file) !== file) {
    return { problem: `jdrift.server.path is ${given}, but must be absolute or start with ~.` };
  }
  const program = machine.searchPath
    .split(paths.delimiter)
    .map(unquote)
    .filter((folder) => paths.isAbsolute(folder))
    .map((folder) => paths.join(folder, file))
    .find(machine.canRun);
  if (program) return { program };
  return {
    problem: given ? `jdrift.server.path names ${given}, which is not on PATH.` : "The jdrift server is not on PATH.",
  };
}

export function canRun(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Windows puts quotes around copied paths, and allows them in PATH. */
function unquote(text: string): string {
  return text.replace(/^"(.*)"$/, "$1");
}
