// The words in the status bar.

import type { Status } from "./protocol";

export interface Label {
  text: string;
  /** A string, not Markdown: parts of it come from the project's build files. */
  tooltip: string;
  severity?: "warning" | "error";
}

export const STARTING: Label = { text: "$(loading~spin) jdrift: starting", tooltip: "The jdrift server is starting." };
export const PAUSED: Label = { text: "$(debug-pause) jdrift: paused", tooltip: "Suggestions are paused. Nothing is sent or scored." };

const ICONS = { loading: "$(loading~spin)", ready: "$(check)", degraded: "$(warning)", drifting: "$(graph-line)" };

export function statusLabel(status: Status): Label {
  const level = status.java === null ? "Java level unknown" : `Java ${status.java}`;
  const model = status.model && shortName(status.model) + (status.stand_in === null ? "" : " (fallback)");
  const adapter = status.adapter && status.adapter.split(" + ").map((name) => `+ ${shortName(name)}`).join(" ");
  const drifting = status.state === "ready" && status.drift?.verdict === "drifting";
  const state = drifting ? "drifting" : status.state;
  const summary = [level, [model, adapter].filter(Boolean).join(" "), status.local_only && "local only", state].filter(Boolean).join(" · ");
  const details = [
    `${level}: ${status.source}`,
    status.model && `Model: ${status.model}`,
    status.model_reason && `Why this model: ${status.model_reason}`,
    status.model_check && `In the background: ${status.model_check}`,
    status.adapter && `Adapter for ${status.adapter_java ? `Java ${status.adapter_java}` : "this project"}: ${status.adapter}`,
    status.adapter_problem && `Adapter: ${status.adapter_problem}`,
    status.host && `Host: ${status.host}`,
    status.local_only && `Local only: ${status.local_only}`,
    status.device && `Device: ${status.device}${status.device_reason ? ` (${status.device_reason})` : ""}`,
    `State: ${status.state}${status.reason ? ` (${status.reason})` : ""}`,
    status.libraries_problem && `Libraries: ${status.libraries_problem}`,
    status.drift && `Drift: ${status.drift.verdict}. ${status.drift.summary}`,
    status.drift?.command && `To fix it: jdrift ${status.drift.command.join(" ")}`,
    status.monitoring_problem && `Not recording: ${status.monitoring_problem}`,
    status.refusal && `Last request refused: ${status.refusal}`,
    !status.refusal && status.veto && `Last suggestion rewritten: ${status.veto}`,
  ];
  return {
    text: `${ICONS[state]} jdrift: ${escapeIcons(summary)}`,
    tooltip: details.filter(Boolean).join("\n"),
    severity: status.state === "degraded" ? "warning" : undefined,
  };
}

export function problemLabel(summary: string, tooltip: string): Label {
  return { text: `$(error) jdrift: ${summary}`, tooltip, severity: "error" };
}

/** The last part of a hub name or a folder. */
function shortName(model: string): string {
  return model.split(/[/\\]/).findLast(Boolean) ?? model;
}

/** In a notification or a list, VS Code would make links and icons of a name. */
export function plainText(text: string): string {
  return text.replaceAll("](", "]\u200b(").replaceAll("$(", "$\u200b(");
}

function escapeIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}
