package text;

import java.util.List;

public final class Texts {
    public static String join(List<String> parts, String separator) {
        StringBuilder builder = new «StringBuilder();»
        for (int i = 0; i < parts.«size»(); i++) {
            if (i > 0) {
                builder.append(separator);
            }
            builder.append(parts.«get(i));»
        }
        return builder.«toString();»
    }

    public static int countDigits(String text) {
        int count = 0;
        for (int i = 0; i < text.length(); «i++») {
            if (Character.isDigit(text.charAt(i))) {
                count++;
            }
        }
        return «count;»
    }

    public static boolean isEmpty(String text) {
        return text == null || text.trim().isEmpty();
    }
}
