package collections;

public class Tree<T extends Comparable<T>> {
    private static final class Node<T> {
        T value;
        Node<T> left;
        Node<T> right;
    }

    private Node<T> root;

    public boolean contains(T value) {
        Node<T> node = root;
        while (node != null) {
            int order = value.compareTo(node.value);
            if (order == 0) {
                return true;
            }
            node = order < 0 ? node.left : node.right;
        }
        return false;
    }

    private int height(Node<T> node) {
        if (node == null) {
            return 0;
        }
        return 1 + Math.max(height(node.left), height(node.right));
    }
}
