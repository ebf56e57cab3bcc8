// Where Red Hat's Java extension has resolved the build, the server is given its classpath.

import { Disposable, extensions, languages, Uri, window, type Event } from "vscode";
import { JAVA_DOCUMENTS } from "./protocol";
import type { Server } from "./server";

interface Classpaths {
  projectRoot: string;
  classpaths: string[];
  modulepaths: string[];
}

interface JavaApi {
  serverReady(): Promise<boolean>;
  getClasspaths(uri: string, options: { scope: "runtime" | "test" }): Promise<Classpaths>;
  onDidClasspathUpdate: Event<Uri>;
  onDidProjectsImport: Event<Uri[]>;
}

export function followClasspath(server: Server): Disposable {
  let java: JavaApi | undefined;
  /** The roots of the projects that the server has been told of. */
  const told = new Set<string>();

  async function tell(fileOrRoot: string): Promise<void> {
    if (!java || server.phase.kind !== "running") return;
    const { connection } = server.phase;
    const main = await java.getClasspaths(fileOrRoot, { scope: "runtime" });
    const test = await java.getClasspaths(fileOrRoot, { scope: "test" });
    told.add(main.projectRoot);
    await connection.classpath(Uri.parse(main.projectRoot), entries(main), entries(test));
  }

  // It fails for a file outside every project, whose build the server then reads itself.
  const tryToTell = (fileOrRoot: string) => void tell(fileOrRoot).catch(() => undefined);

  /** Not the other projects: each question takes a lock in the Java server. */
  function refreshActive(): void {
    const document = window.activeTextEditor?.document;
    if (document && languages.match(JAVA_DOCUMENTS, document)) tryToTell(document.uri.toString());
  }

  /** One project's change reaches those that depend on it. */
  function refresh(): void {
    told.forEach(tryToTell);
    refreshActive();
  }

  const subscriptions = [server.onDidChangePhase(refresh), window.onDidChangeActiveTextEditor(refreshActive)];

  /** In its lightweight mode it is never ready. */
  async function connect(): Promise<void> {
    const api = await extensions.getExtension<JavaApi>("redhat.java")?.activate();
    if (!api || !(await api.serverReady()) || java) return;
    java = api;
    subscriptions.push(api.onDidClasspathUpdate(refresh), api.onDidProjectsImport(refresh));
    refresh();
  }

  const tryToConnect = () => void connect().catch(() => undefined);
  subscriptions.push(extensions.onDidChange(tryToConnect));
  tryToConnect();
  return new Disposable(() => void Disposable.from(...subscriptions).dispose());
}

function entries({ classpaths, modulepaths }: Classpaths): string[] {
  return [...classpaths, ...modulepaths];
}
