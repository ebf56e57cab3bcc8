package bank;

import java.util.ArrayList;
import java.util.«List;»

public class Account {
    private final String owner;
    private final List<Long> history = new «ArrayList<>();»
    private long balance;

    public Account(String owner, long balance) {
        this.owner = owner;
        this.balance = «balance;»
    }

    public String getOwner() {
        return «owner;»
    }

    public void withdraw(long amount) {
        if (amount > balance) {
            throw new IllegalStateException("Insufficient funds");
        }
        balance -= amount;
        history.add(-amount);
    }

    @Override
    public String toString() {
        return "Account{owner=" + owner + ", balance=" + balance + "}";
    }
}
