package shop;

import java.util.List;
import java.util.Set;

public class Buyers {
    public static List<String> inOrder(Set<String> names) {
        return names.stream().sorted().
    }
}
