package notes;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.«ReentrantLock;»

class Notebook implements AutoCloseable {
    private static final Set<String> EXTENSIONS = «Set.of¦("md", "txt");»

    private final Map<String, String> cache = new HashMap<>();
    private final Lock lock = new ReentrantLock();
    private final Path folder;
    private boolean closed;

    Notebook(String folderName) {
        this.folder = «Path.of¦(folderName);»
    }

    static boolean isNote(String name) {
        int dot = name.lastIndexOf('.');
        return dot >= 0 && EXTENSIONS.contains(«name.substring(dot + 1)»);
    }

    Optional<String> read(String name) {
        Path file = folder.resolve(name);
        if («!Files.exists(file)») {
            return Optional.empty();
        }
        try {
            String text = «Files.readString¦(file);»
            return «Optional.of(text);»
        } catch («IOException e») {
            throw new UncheckedIOException(e);
        }
    }

    void write(String name, String text) throws IOException {
        if (text == null || text.«isBlank¦()») {
            throw new IllegalArgumentException("A note cannot be blank");
        }
        lock.lock();
        try {
            Files.«writeString¦(folder.resolve(name), text);»
            cache.put(«name, text»);
        } finally {
            «lock.unlock();»
        }
    }

    static int longestLine(List<String> lines) {
        int longest = 0;
        for (String line : lines) {
            «longest = Math.max(longest, line.length());»
        }
        return longest;
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        if (closed) {
            «return;»
        }
        «closed = true;»
        cache.clear();
    }
}
