// The `jdrift adapter` commands. The running server sees their effect by itself.

import { window, workspace } from "vscode";
import { plainText } from "./labels";
import { reportJdrift, runJdrift } from "./program";

interface Listed {
  /** Null for a project's adapter. */
  java: number | null;
  workspace: string | null;
  adapter: string;
  sha256: string;
  serving: boolean;
  /** Why it does not serve, unless a newer adapter has only displaced it. */
  problem: string | null;
  /** The host that serves it, where alone it can be changed. Null for this machine's adapters. */
  host: string | null;
  /** It comes with jdrift, and can be neither rolled back nor removed. */
  built_in: boolean;
}

export async function installAdapter(): Promise<void> {
  const source = await window.showInputBox({
    title: "Install Adapter",
    prompt: "The full path of a PEFT folder, or a hub name",
    ignoreFocusOut: true,
  });
  if (!source) return;
  const java = await window.showInputBox({
    title: "Install Adapter",
    prompt: "For which Java level?",
    ignoreFocusOut: true,
    validateInput: (text) => (/^[1-9]\d?$/.test(text.trim()) ? undefined : "A number, as in 8 or 17"),
  });
  const reach = java ? await chooseReach() : undefined;
  if (java && reach) await report(["install", "--java", java.trim(), reach, "--", source.trim()]);
}

/** An adapter may have learnt code that must stay in its own workspace. */
async function chooseReach(): Promise<string | undefined> {
  const folders = (workspace.workspaceFolders ?? []).map((folder) => ({
    label: `Only ${plainText(folder.name)}`,
    option: `--workspace=${folder.uri.fsPath}`,
  }));
  const items = [...folders, { label: "Every workspace", option: "--share" }];
  const settings = { title: "Install Adapter", placeHolder: "Where may it serve?", ignoreFocusOut: true };
  return (await window.showQuickPick(items, settings))?.option;
}

export async function listAdapters(): Promise<void> {
  await choose("Adapters", (rows) => rows);
}

export async function rollBackAdapter(): Promise<void> {
  const chosen = await choose("Roll Back Adapter", (rows) => newest(changeable(rows)));
  if (chosen) await report(["rollback", ...placeOf(chosen), `--from=${chosen.sha256}`]);
}

export async function removeAdapter(): Promise<void> {
  const chosen = await choose("Remove Adapter", changeable);
  if (chosen) await report(["remove", ...placeOf(chosen), chosen.sha256]);
}

function changeable(rows: Listed[]): Listed[] {
  return rows.filter((row) => !row.built_in && !row.host);
}

/** A rollback drops a level's newest adapter, which is listed first, whether or not it serves. */
function newest(rows: Listed[]): Listed[] {
  return rows.filter((row) => row === rows.find((one) => one.java === row.java && one.workspace === row.workspace));
}

function remarkOn(row: Listed): string {
  const remark = row.host ? `serving on ${row.host}` : row.serving ? "serving" : row.problem;
  return remark ? ` (${remark})` : "";
}

function placeOf(row: Listed): string[] {
  const level = row.java === null ? [] : [`--java=${row.java}`];
  return row.workspace === null ? level : [...level, `--workspace=${row.workspace}`];
}

async function choose(title: string, wanted: (rows: Listed[]) => Listed[]): Promise<Listed | undefined> {
  const listed = await installed();
  if (listed === undefined) return undefined;
  const items = wanted(listed).map((row) => ({
    label: row.java === null ? "Project" : `Java ${row.java}`,
    description: plainText(row.adapter + remarkOn(row)),
    detail: `${row.sha256.slice(0, 10)}, in ${plainText(row.workspace ?? "every workspace")}`,
    row,
  }));
  if (items.length) return (await window.showQuickPick(items, { title }))?.row;
  const news = listed.length ? "You have installed no adapter on this machine." : "The model in use has no adapters.";
  void window.showInformationMessage(news);
  return undefined;
}

function report(parameters: string[]): Promise<void> {
  return reportJdrift(["adapter", ...parameters]);
}

async function installed(): Promise<Listed[] | undefined> {
  const listed = await runJdrift(["adapter", "list", "--json"]);
  return listed === undefined ? undefined : (JSON.parse(listed) as Listed[]);
}
