import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import javax.lang.model.element.*;
import javax.tools.*;

/**
 * Prints what javac makes of modern statements at older releases. Run it on JDK 25.
 *
 * <p>Arguments: a source root and releases such as 8,11. Files come on standard input, one a line.
 * Each line of output is: file, start, end, release, syntax is too new, an API is too new.
 */
public class Judge {
    static final int MAX_STATEMENT_LENGTH = 400;
    static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();

    record Span(String file, long start, long end) {
        boolean holds(Span other) {
            return file.equals(other.file) && start <= other.start && other.end <= end;
        }
    }

    record Run(JavacTask task, List<CompilationUnitTree> units, Map<Span, String> errors) {}

    public static void main(String[] args) throws IOException {
        List<Path> paths = new String(System.in.readAllBytes()).lines().map(Path::of).toList();
        var manager = JAVAC.getStandardFileManager(null, null, null);
        var files = manager.getJavaFileObjectsFromPaths(paths);
        Run modern = compile(files, "25", "--enable-preview", "-sourcepath", args[0]);

        Map<Span, String> statements = new LinkedHashMap<>();
        Set<Span> jdkUses = new HashSet<>();
        for (CompilationUnitTree unit : modern.units) {
            collect(modern.task, unit, statements, jdkUses);
        }
        // Dependencies are missing, so some uses fail at every release.
        jdkUses.removeAll(modern.errors.keySet());

        for (String release : args[1].split(",")) {
            Set<Span> lacking = compile(files, release, "-sourcepath", args[0]).errors.entrySet().stream()
                    .filter(error -> isAboutAnApi(error.getValue()) && jdkUses.contains(error.getKey()))
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toSet());
            Set<Span> tooNew = withTooNewSyntax(statements, release);
            for (Span span : statements.keySet()) {
                System.out.println(String.join("\t", span.file, "" + span.start, "" + span.end, release,
                        "" + tooNew.contains(span), "" + lacking.stream().anyMatch(span::holds)));
            }
        }
    }

    static boolean isAboutAnApi(String code) {
        return Stream.of("cant.resolve", "cant.apply", "doesnt.exist", "invalid.mref", "is.preview")
                .anyMatch(code::contains);
    }

    /** Each statement gets a file of its own, since javac reports a feature once a file. */
    static Set<Span> withTooNewSyntax(Map<Span, String> statements, String release) throws IOException {
        Map<String, Span> origins = new HashMap<>();
        Map<String, String> sources = new HashMap<>();
        List<JavaFileObject> files = new ArrayList<>();
        statements.forEach((span, text) -> {
            String name = "S" + files.size();
            // An enum, so that `switch (this)` stays as legal as it was in one.
            String source = "enum " + name + " { A; " + name + "() { " + text + " } }";
            JavaFileObject file = SimpleJavaFileObject.forSource(URI.create("s:/" + name + ".java"), source);
            files.add(file);
            origins.put(file.getName(), span);
            sources.put(file.getName(), source);
        });
        Set<Span> found = new HashSet<>();
        compile(files, release).errors.forEach((at, code) -> {
            // Before Java 10, `var` is merely a class that cannot be found.
            boolean isVar = code.contains("cant.resolve") && at.end == at.start + 3
                    && sources.get(at.file).substring((int) at.start).matches("(?s)var\\s+(?!instanceof)[\\w$].*");
            if (isVar || code.contains("not.supported.in.source") || code.contains("preview.feature")) {
                found.add(origins.get(at.file));
            }
        });
        return found;
    }

    static Run compile(Iterable<? extends JavaFileObject> files, String release, String... more)
            throws IOException {
        List<String> options = new ArrayList<>(List.of("--release", release, "-proc:none", "-nowarn",
                "-Xmaxerrs", "1000000", "-Xdiags:verbose", "-implicit:none",
                "-XDshould-stop.ifError=ATTR"));
        options.addAll(List.of(more));
        Map<Span, String> errors = new HashMap<>();
        DiagnosticListener<JavaFileObject> listener = found -> {
            if (found.getKind() == Diagnostic.Kind.ERROR && found.getSource() != null) {
                var at = new Span(found.getSource().getName(), found.getStartPosition(), found.getEndPosition());
                errors.merge(at, found.getCode(), String::concat);
            }
        };
        JavacTask task = (JavacTask) JAVAC.getTask(Writer.nullWriter(), null, listener, options, null, files);
        List<CompilationUnitTree> units = new ArrayList<>();
        task.parse().forEach(units::add);
        try {
            task.analyze();
        } catch (IllegalStateException crash) {
            // It can crash on code whose types are missing. What it found until then still holds.
            System.err.println("javac crashed at release " + release + ", so it judged less");
        }
        return new Run(task, units, errors);
    }

    /** Finds the largest statements that are short enough, and each reference to the JDK. */
    static void collect(JavacTask task, CompilationUnitTree unit, Map<Span, String> statements, Set<Span> jdkUses)
            throws IOException {
        Trees trees = Trees.instance(task);
        String source = unit.getSourceFile().getCharContent(true).toString();
        new TreePathScanner<Void, Boolean>() {
            @Override
            public Void scan(Tree tree, Boolean inStatement) {
                if (tree == null) {
                    return null;
                }
                SourcePositions positions = trees.getSourcePositions();
                Span span = new Span(unit.getSourceFile().getName(),
                        positions.getStartPosition(unit, tree), positions.getEndPosition(unit, tree));
                Tree parent = getCurrentPath() == null ? null : getCurrentPath().getLeaf();
                boolean isStatement = !inStatement && parent instanceof BlockTree
                        && span.end > span.start && span.end - span.start <= MAX_STATEMENT_LENGTH;
                if (isStatement) {
                    statements.put(span, source.substring((int) span.start, (int) span.end));
                }
                if (tree instanceof ExpressionTree && isInJdk(trees.getElement(new TreePath(getCurrentPath(), tree)))) {
                    jdkUses.add(span);
                }
                return super.scan(tree, inStatement || isStatement);
            }

            boolean isInJdk(Element element) {
                // A record loses Object's methods where it fails to compile, which is no API's fault.
                if (element == null || String.valueOf(element.getEnclosingElement()).equals("java.lang.Object")) {
                    return false;
                }
                ModuleElement module = task.getElements().getModuleOf(element);
                return module != null && module.getQualifiedName().toString().matches("(java|jdk)\\..*");
            }
        }.scan(new TreePath(unit), false);
    }
}
