// `jdrift host use`. The running server sees its effect by itself.

import { window } from "vscode";
import { reportJdrift } from "./program";

const TITLE = "Connect to Host";

/** The address and the token go to jdrift's private data folder, and never to settings. */
export async function connectToHost(): Promise<void> {
  const url = await window.showInputBox({
    title: TITLE,
    prompt: "Your team's host. It will get the code that you edit",
    placeHolder: "https://jdrift.example.com",
    ignoreFocusOut: true,
  });
  if (!url?.trim()) return;
  const token = await window.showInputBox({ title: TITLE, prompt: "Your token", password: true, ignoreFocusOut: true });
  // Not as an argument, which other users could read.
  if (token?.trim()) await reportJdrift(["host", "use", "--", url.trim()], undefined, { JDRIFT_TOKEN: token });
}

export async function disconnectFromHost(): Promise<void> {
  await reportJdrift(["host", "use"]);
}
