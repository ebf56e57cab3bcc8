// What jdrift adds to the Language Server Protocol.

export const STATUS_REQUEST = "jdrift/status";
export const STATUS_CHANGED = "jdrift/statusChanged";
export const CURSOR_MOVED = "jdrift/cursorMoved";
export const CLASSPATH = "jdrift/classpath";
export const PAUSE = "jdrift/pause";

export const JAVA_DOCUMENTS = [
  { language: "java", scheme: "file" },
  { language: "java", scheme: "untitled" },
];

/** The server's answer for one file. */
export interface Status {
  java: number | null;
  /** The file and line that decided the level, or why it is unknown. */
  source: string;
  /** A hub name or a folder. */
  model: string | null;
  /** Why that model serves. */
  model_reason: string | null;
  /** The same, if it is the fallback model. */
  stand_in: string | null;
  /** The step that the model check has reached in the background. */
  model_check: string | null;
  adapter: string | null;
  /** The level for which that adapter was installed: the file's own, or an older one. */
  adapter_java: number | null;
  /** For a model with no built-in adapters: that the file's level has none. */
  adapter_problem: string | null;
  /** The URL of the host that the user chose, even while it is away. */
  host: string | null;
  /** Why this file is not sent to that host. */
  local_only: string | null;
  device: string | null;
  device_reason: string | null;
  state: "loading" | "ready" | "degraded";
  /** Loading progress, or why the service is degraded. */
  reason: string | null;
  /** Which of the file's libraries cannot be read, and what to run. */
  libraries_problem: string | null;
  /** Why the last request for this file was refused. */
  refusal: string | null;
  /** Why the level ruled out the model's first choice for that request. */
  veto: string | null;
  /** Null until this level, model and adapter have been scored in this workspace. */
  drift: Drift | null;
  monitoring_problem: string | null;
}

export interface Drift {
  workspace: string;
  java: number;
  model: string;
  adapter: string | null;
  verdict: "not enough data" | "stable" | "drifting";
  summary: string;
  cause: "newer java" | "new library" | "harder code" | "worse adapter" | null;
  remedy: Remedy | null;
  /** The remedy, as arguments for `jdrift`. */
  command: string[] | null;
}

export type Remedy = "train adapter" | "train project" | "built-in" | "rollback";
