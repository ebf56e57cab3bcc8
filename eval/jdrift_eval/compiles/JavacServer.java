import java.io.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.tools.*;

/**
 * Compiles what comes on standard input, again and again. It is written in Java 8, for any JDK.
 *
 * <p>First comes a list of strings, the URIs of the annotation processors' path. Then each request
 * is two lists: the options, and each source's URI and text. A reply has a line for each error, and
 * ends with a line that has no fields.
 */
public class JavacServer {
    static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    static final Map<String, JavaFileManager> MANAGERS = new HashMap<>();
    static PrintStream replies;
    static ClassLoader processors;

    static class Source extends SimpleJavaFileObject {
        final String text;

        Source(String uri, String text) {
            super(URI.create(uri), Kind.SOURCE);
            this.text = text;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return text;
        }
    }

    public static void main(String[] args) throws IOException {
        DataInputStream requests = new DataInputStream(new BufferedInputStream(System.in));
        replies = new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8");
        System.setOut(System.err); // a processor may print
        List<URL> urls = new ArrayList<>();
        for (String uri : readStrings(requests)) {
            urls.add(URI.create(uri).toURL());
        }
        processors = new URLClassLoader(urls.toArray(new URL[0]), JAVAC.getClass().getClassLoader());
        reply(System.getProperty("java.specification.version"), System.getProperty("java.version"));
        reply();
        try {
            while (true) {
                compile(readStrings(requests), readStrings(requests));
                reply();
            }
        } catch (EOFException end) {
            System.exit(0); // a processor may have left a thread
        }
    }

    static void compile(List<String> options, List<String> urisAndTexts) {
        List<Source> sources = new ArrayList<>();
        Map<URI, Integer> indexes = new HashMap<>();
        for (int at = 0; at < urisAndTexts.size(); at += 2) {
            Source source = new Source(urisAndTexts.get(at), urisAndTexts.get(at + 1));
            indexes.put(source.toUri(), sources.size());
            sources.add(source);
        }
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        StringWriter log = new StringWriter();
        String failure = null;
        try {
            JavaFileManager manager = manager(options);
            if (!JAVAC.getTask(log, manager, found, options, null, sources).call()) {
                failure = "javac failed: " + log;
            }
        } catch (IllegalArgumentException wrongOption) {
            failure = wrongOption.getMessage();
        } catch (RuntimeException | LinkageError | StackOverflowError crash) {
            failure = "javac failed: " + (crash.getCause() == null ? crash : crash.getCause());
        }
        for (Diagnostic<? extends JavaFileObject> one : found.getDiagnostics()) {
            if (one.getKind() == Diagnostic.Kind.ERROR) {
                int index = one.getSource() == null ? -1 : indexes.getOrDefault(one.getSource().toUri(), -1);
                reply(index, one.getLineNumber(), one.getPosition(), one.getCode(), one.getMessage(Locale.ROOT));
                failure = null;
            }
        }
        if (failure != null) {
            reply(-1, -1, -1, "failure", failure);
        }
    }

    /** Keeps its jars open. These two options stick to it, so they choose which one it is. */
    static JavaFileManager manager(List<String> options) {
        String key = valueOf("--release", options) + valueOf("--patch-module", options);
        int patch = options.indexOf("--patch-module");
        if (patch >= 0 && MANAGERS.containsKey(key)) {
            options.subList(patch, patch + 2).clear(); // it refuses to be told twice
        }
        return MANAGERS.computeIfAbsent(key, unused ->
                new ForwardingJavaFileManager<JavaFileManager>(
                        JAVAC.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8)) {
                    /**
                     * Never the classpath's own, from which javac starts plugins even with
                     * -proc:none. It is wrapped, since javac closes what it can.
                     */
                    @Override
                    public ClassLoader getClassLoader(Location location) {
                        return new ClassLoader(processors) {};
                    }

                    /** From JDK 9 on, javac asks this of a named module's sources. */
                    public boolean contains(Location location, FileObject file) {
                        return location == StandardLocation.SOURCE_PATH;
                    }
                });
    }

    static String valueOf(String option, List<String> options) {
        return options.contains(option) ? options.get(options.indexOf(option) + 1) : "";
    }

    static List<String> readStrings(DataInputStream input) throws IOException {
        List<String> strings = new ArrayList<>();
        for (int left = input.readInt(); left > 0; left--) {
            byte[] bytes = new byte[input.readInt()];
            input.readFully(bytes);
            strings.add(new String(bytes, StandardCharsets.UTF_8));
        }
        return strings;
    }

    /** Marked, since the JVM prints warnings here too. */
    static void reply(Object... fields) {
        StringBuilder line = new StringBuilder("jdrift");
        for (Object field : fields) {
            line.append('\t').append(String.valueOf(field).trim().replaceAll("\\s*\\R\\s*", "; ").replaceAll("\\s+", " "));
        }
        replies.print(line + "\n");
    }
}
