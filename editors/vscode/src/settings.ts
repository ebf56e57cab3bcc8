import { commands, env } from "vscode";

export async function openSettings(query: string): Promise<void> {
  // In a remote window, machine settings are on the Remote tab; the User tab would find nothing.
  const command = env.remoteName ? "workbench.action.openRemoteSettings" : "workbench.action.openSettings";
  await commands.executeCommand(command, { query });
}
