// Builds the server's wheel into server/, from where the extension can install it.

import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import process from "node:process";

// setuptools would pack whatever an earlier build left there.
for (const stale of ["server", "../../build"]) rmSync(stale, { recursive: true, force: true });
const python = process.env.PYTHON ?? (process.platform === "win32" ? "py" : "python3");
// With fixed dates the same code gives the same wheel, so users are not asked to install it again.
const env = { ...process.env, SOURCE_DATE_EPOCH: "315532800" };
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir=server", "../.."], { env, stdio: "inherit" });
// The installer asks it which Python has wheels.
copyFileSync("../../server/jdrift/platforms.py", "server/platforms.py");
