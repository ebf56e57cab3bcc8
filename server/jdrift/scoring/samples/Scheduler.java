package jobs;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Collectors;

public class Scheduler {
    private final Queue<Job> queue = new PriorityQueue<>(Comparator.comparing(Job::dueAt));

    public synchronized void submit(Job job) {
        queue.offer(job);
        notifyAll();
    }

    public synchronized Job take() throws InterruptedException {
        while (queue.isEmpty()) {
            wait();
        }
        return queue.poll();
    }

    public List<String> overdue(Instant now) {
        return queue.stream()
                .filter(job -> job.dueAt().isBefore(now))
                .map(Job::name)
                .collect(Collectors.toList());
    }
}
