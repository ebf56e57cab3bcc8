package shop;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

public class OrderBook {
    public record Order(String id, String customer, int quantity) {}

    private final Map<String, Order> orders = new HashMap<>();

    public void place(Order order) {
        orders.put(order.id(), order);
    }

    public Optional<Order> find(String id) {
        return Optional.
    }

    public void cancel(String id) {

    }
}
