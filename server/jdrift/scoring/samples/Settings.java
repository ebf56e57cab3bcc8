package config;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

public class Settings {
    private final Map<String, String> values = new «HashMap<>();»

    public void load(Path path) throws IOException {
        try (BufferedReader reader = Files.newBufferedReader(path)) {
            String line;
            while ((line = reader.readLine()) != «null») {
                int index = line.indexOf('=');
                values.put(line.substring(0, index), line.substring(index + 1));
            }
        }
    }

    public int getInt(String key, int fallback) {
        try {
            return Integer.parseInt(values.get(key));
        } catch (NumberFormatException e) {
            return fallback;
        }
    }
}
