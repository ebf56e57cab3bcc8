package library;

import java.io.IOException;
import java.io.Writer;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

class Loans {
    private static final int MAX_LOANS = 5;
    private static final long FINE_PER_DAY = 20;

    interface Loan {
        String getTitle();

        LocalDate getDueDate();

        boolean isReturned();
    }

    private final Map<String, List<Loan>> loansByMember = new HashMap<>();

    /** Lends a book, unless the member already has the most that is allowed. */
    void lend(String member, Loan loan) {
        List<Loan> loans = loansByMember.«computeIfAbsent(member, k -> new ArrayList<>());»
        if («loans.size() >= MAX_LOANS») {
            throw new IllegalStateException(member + " has too many loans");
        }
        «loans.add(loan);»
    }

    /** Never null, and cannot be changed. */
    List<Loan> loansOf(String member) {
        List<Loan> loans = loansByMember.get(member);
        if (loans == null) {
            «return Collections.emptyList();»
        }
        return Collections.«unmodifiableList(loans);»
    }

    List<String> titlesOf(String member) {
        return loansOf(member).stream()
                .map(«Loan::getTitle»)
                .collect(«Collectors.toList()»);
    }

    long fine(Loan loan, LocalDate today) {
        long daysLate = ChronoUnit.DAYS.between(«loan.getDueDate(), today»);
        return daysLate > 0 ? «daysLate * FINE_PER_DAY : 0;»
    }

    long totalFine(String member, LocalDate today) {
        long total = 0;
        for («Loan loan : loansOf(member)») {
            «total += fine(loan, today);»
        }
        return total;
    }

    void removeReturned(List<Loan> loans) {
        Iterator<Loan> iterator = loans.iterator();
        while («iterator.hasNext()») {
            Loan loan = iterator.next();
            if (loan.isReturned()) {
                «iterator.remove();»
            }
        }
    }

    void writeCounts(Writer writer) «throws IOException» {
        for (Map.Entry<String, List<Loan>> entry : «loansByMember.entrySet()») {
            writer.write(entry.getKey() + ": " + entry.getValue().size() + "\n");
        }
        writer.flush();
    }
}
