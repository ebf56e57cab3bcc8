package shop;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

public class Invoice {
    private final List<BigDecimal> amounts = new ArrayList<>();
    private final String customer;

    public Invoice(String customer) {
        this.customer = customer;
    }

    public void add(BigDecimal amount) {
        amounts.add();
    }

    public BigDecimal total() {
        BigDecimal total = BigDecimal.ZERO;
        for () {
            total = total.add(amount);
        }
        return total;
    }
}
