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
}

export function followClasspath(server: Server): Disposable {
  let java: JavaApi | undefined;
  /** A file of each project that the server has been told of. */
  const told = new Map<string, Uri>();

  async function tell(file: Uri): Promise<void> {
    if (!java || server.phase.kind !== "running") return;
    const { connection } = server.phase;
    const main = await java.getClasspaths(file.toString(), { scope: "runtime" });
    const test = await java.getClasspaths(file.toString(), { scope: "test" });
    told.set(main.projectRoot, file);
    await connection.classpath(Uri.parse(main.projectRoot), entries(main), entries(test));
  }

  function refresh(): void {
    const document = window.activeTextEditor?.document;
    const active = document && languages.match(JAVA_DOCUMENTS, document) ? [document.uri] : [];
    // It fails for a file outside every project, whose build the server then reads itself.
    for (const file of new Set([...active, ...told.values()])) tell(file).catch(() => undefined);
  }

  const subscriptions = [server.onDidChangePhase(refresh), window.onDidChangeActiveTextEditor(refresh)];

  /** In its lightweight mode it is never ready. */
  async function connect(): Promise<void> {
    const api = await extensions.getExtension<JavaApi>("redhat.java")?.activate();
    if (!api || !(await api.serverReady()) || java) return;
    java = api;
    subscriptions.push(api.onDidClasspathUpdate(refresh));
    refresh();
  }

  const tryToConnect = () => void connect().catch(() => undefined);
  subscriptions.push(extensions.onDidChange(tryToConnect));
  tryToConnect();
  return new Disposable(() => Disposable.from(...subscriptions).dispose() as void);
}

function entries({ classpaths, modulepaths }: Classpaths): string[] {
  return [...classpaths, ...modulepaths];
}
