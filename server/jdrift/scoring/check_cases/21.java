package drawing;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

class Canvas {
    sealed interface Shape «permits¦ Circle, Square, Rectangle» {}

    record Circle(double radius) implements Shape {}

    record Square(double side) implements Shape {}

    record Rectangle(double width, double height) «implements Shape» {}

    private final List<Shape> shapes = new ArrayList<>();
    private final Deque<Shape> undone = new «ArrayDeque<>();»

    static double area(Shape shape) {
        return switch (shape) {
            case «Circle circle ->¦ Math.PI * circle.radius() * circle.radius();»
            case Square square -> «square.side() * square.side();»
            case Rectangle rectangle -> «rectangle.width() * rectangle.height();»
        };
    }

    /** The shape that was drawn first. */
    Shape bottom() {
        return shapes.«getFirst¦();»
    }

    /** Takes back the last shape, if there is one. */
    void undo() {
        if («shapes.isEmpty()») {
            return;
        }
        Shape last = shapes.«removeLast¦();»
        undone.push(last);
    }

    void redo() {
        if (!undone.isEmpty()) {
            «shapes.add(undone.pop());»
        }
    }

    void swap(int i, int j) {
        Shape first = shapes.get(i);
        shapes.set(i, shapes.get(j));
        «shapes.set(j, first);»
    }

    void printFromTop() {
        for (int i = shapes.size() - 1; «i >= 0; i--») {
            System.out.println(shapes.get(i));
        }
    }

    void renderAll(List<Runnable> tasks) {
        try (ExecutorService executor = Executors.«newVirtualThreadPerTaskExecutor¦()») {
            for (Runnable task : tasks) {
                «executor.submit(task);»
            }
        }
    }

    static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            «Thread.currentThread().interrupt();»
        }
    }
}
