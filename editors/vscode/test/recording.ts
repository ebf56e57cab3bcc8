// Types a class in real VS Code, accepts each suggestion that is right, and saves a picture at each key.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { CodeServer } from "./support/codeServer";
import { EXAMPLE, userPath } from "./support/tools";
import { LOADING_MS } from "./support/until";
import { inOneWindow } from "./support/window";
import type { Workbench } from "./support/workbench";

// The editor closes each brace on the line below, so a `}` only moves the cursor.
const CODE = `package shop;

public class Customer {
private final String name;
private final String email;

public Customer(String name, String email) {
this.name = name;
this.email = email;}`;
const PAUSE_MS = 900;
const NO_LISTS = { "editor.quickSuggestions": false, "editor.suggestOnTriggerCharacters": false };

const squeezed = (text: string) => text.replace(/\s/g, "");

describe("a recording", () => {
  const editor = new CodeServer(EXAMPLE);
  let ui: Workbench;
  const check = inOneWindow(editor, (opened) => (ui = opened), NO_LISTS);
  writeFileSync(join(editor.project, "orders/src/main/java/shop/Customer.java"), "");

  check("writes a class", async () => {
    await ui.run("View: Close Primary Side Bar");
    await ui.open("Customer.java");
    await ui.seeStatus(/ready/, LOADING_MS);
    for (let rest = CODE, frame = 1000; ; frame++) {
      await sleep(PAUSE_MS);
      const ghost = squeezed(await ui.ghostText());
      const isRight = ghost !== "" && squeezed(rest).startsWith(ghost);
      const name = `${frame}${isRight ? "-accepted" : ""}.png`;
      await ui.page.screenshot({ path: join(userPath(process.env.FRAMES ?? "."), name) });
      if (!rest) return;
      const key = rest.charAt(0);
      if (isRight) await ui.press("Tab");
      else if (key === "}") for (const move of ["ArrowDown", "End"]) await ui.press(move);
      else await ui.type(key);
      rest = isRight ? rest.replace(new RegExp(`^(?:\\s*\\S){${ghost.length}}`), "") : rest.slice(1);
    }
  });
});
