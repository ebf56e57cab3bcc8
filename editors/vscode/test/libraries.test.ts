// Each module's own libraries, in real VS Code. The cases share one window, and run in order.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { describe } from "node:test";
import { CodeServer, write } from "./support/codeServer";
import { IMPORT, RESOLVED, UPDATE } from "./support/javaExtension";
import { findTools, WEB_EXAMPLE } from "./support/tools";
import { LOADING_MS, until } from "./support/until";
import { inOneWindow } from "./support/window";
import type { Workbench } from "./support/workbench";

const BOOT_2 = "boot2/src/main/java/web/Boot2Controller.java";
const BOOT_3 = "boot3/src/main/java/web/Boot3Controller.java";
const MAIN = "my api/src/main/java/web/MainController.java";
const TEST = "my api/src/test/java/web/TestController.java";
const GAP = [9, 41] as const;
const ONE_TRY_MS = 10_000;
// Only a tool that runs the build can know this one's libraries.
const COMPUTED_BUILD = "plugins { id 'java' }\njava.sourceCompatibility = 17\ndependencies { implementation servletApi() }\n";

function jarsOf(module: string): string[] {
  const command = ["detect", join(WEB_EXAMPLE, module), "--classpath", "--json"];
  const answer = execFileSync(findTools().jdrift, command, { encoding: "utf8" });
  const [row] = JSON.parse(answer) as { libraries: { jar: string }[]; missing: string[] }[];
  assert.deepEqual(row?.missing, [], "Run mvn dependency:resolve in examples/web.");
  return row.libraries.map(({ jar }) => jar);
}

/** The model may add a parameter for the response, which then needs its import too. */
function filled(source: string, name: string, ghost: string): string {
  const code = source.replace("HttpServletReq", `HttpServletReq${ghost}`);
  const imports = [...code.matchAll(/HttpServlet\w+/g)].map(([type]) => `import ${name}.servlet.http.${type};\n`);
  return code.replace("import ", `${imports.join("")}import `);
}

describe("libraries in VS Code", () => {
  const [javax, jakarta] = [jarsOf(BOOT_2), jarsOf(BOOT_3)];
  const editor = new CodeServer(WEB_EXAMPLE);
  let ui: Workbench;
  const check = inOneWindow(editor, (opened) => (ui = opened));

  const inProject = (file: string) => join(editor.project, file);
  for (const file of [MAIN, TEST]) {
    mkdirSync(dirname(inProject(file)), { recursive: true });
    writeFileSync(inProject(file), readFileSync(inProject(BOOT_3), "utf8").replace("Boot3Controller", basename(file, ".java")));
  }
  writeFileSync(inProject("my api/build.gradle"), COMPUTED_BUILD);
  const resolve = (runtime: string[], test = runtime) => write(inProject(`my api/${RESOLVED}`), { runtime, test });

  async function saveAndExpect(file: string, expected: string): Promise<void> {
    await until(async () => {
      await ui.press("ControlOrMeta+s");
      assert.equal(readFileSync(inProject(file), "utf8"), expected);
    });
  }

  /** Asks at the gap, accepts what is offered, and leaves the file as it was. */
  async function expectImport(file: string, name: string): Promise<void> {
    const original = readFileSync(inProject(file), "utf8");
    // Nothing shows that the server has taken up a new classpath, so an early try may meet the old one.
    await until(async () => {
      await ui.press("Escape");
      await ui.run("Trigger Inline Suggestion");
      const ghost = await ui.ghostTextLike(/^uest request/, ONE_TRY_MS);
      await ui.press("Tab");
      try {
        await ui.seeLine(`import ${name}.servlet.http.HttpServletRequest;`, ONE_TRY_MS);
        await saveAndExpect(file, filled(original, name, ghost));
      } finally {
        await ui.press("ControlOrMeta+z");
        await saveAndExpect(file, original);
      }
    });
  }

  async function openGap(file: string, java: number): Promise<void> {
    await ui.open(basename(file), ...GAP);
    await ui.seeStatus(new RegExp(`Java ${java} · .+ · ready`), LOADING_MS);
  }

  check("imports from javax under Spring Boot 2", async () => {
    await openGap(BOOT_2, 11);
    await expectImport(BOOT_2, "javax");
  });

  check("imports from jakarta under Spring Boot 3", async () => {
    await openGap(BOOT_3, 17);
    await expectImport(BOOT_3, "jakarta");
  });

  check("takes the classpath of a project that the Java extension imports", async () => {
    await openGap(MAIN, 17);
    resolve(javax);
    await ui.run(IMPORT);
    await expectImport(MAIN, "javax");
  });

  check("follows a change of that classpath, and gives tests their own", async () => {
    resolve(jakarta, javax);
    await ui.run(UPDATE);
    await expectImport(MAIN, "jakarta");
    await openGap(TEST, 17);
    await expectImport(TEST, "javax");
  });

  check("gives the classpath to a server that has been restarted", async () => {
    await ui.run("jdrift: Restart Server");
    await until(() => assert.equal(editor.log().match(/Starting .* serve --stdio/g)?.length, 2));
    await ui.seeStatus(/ready/, LOADING_MS);
    await expectImport(TEST, "javax");
  });

  check("imports a type that was typed, with an automatic suggestion", async () => {
    const original = readFileSync(inProject(BOOT_3), "utf8");
    await openGap(BOOT_3, 17);
    await ui.type("uest ");
    const ghost = await ui.ghostTextLike(/^request/);
    await ui.press("Tab");
    await saveAndExpect(BOOT_3, filled(original, "jakarta", `uest ${ghost}`));
  });
});
