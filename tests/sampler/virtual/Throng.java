package app;

import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;

/** Arguments: how many virtual threads park, and for how many milliseconds. Prints what each method waited. */
public class Throng {
    static final CountDownLatch END = new CountDownLatch(1);
    static final AtomicLong MANY = new AtomicLong(), EARLY = new AtomicLong(), LATE = new AtomicLong(), BRIEF = new AtomicLong();

    static long await() {
        long start = System.nanoTime();
        try {
            END.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return System.nanoTime() - start;
    }

    static void many() { MANY.addAndGet(await()); }

    static void early() { EARLY.addAndGet(await()); }

    static void late() { LATE.addAndGet(await()); }

    static Object brief() throws Exception {
        long start = System.nanoTime();
        Thread.sleep(100);
        return BRIEF.addAndGet(System.nanoTime() - start);
    }

    public static void main(String[] args) throws Exception {
        int threads = Integer.parseInt(args[0]);
        try (ExecutorService perTask = Executors.newVirtualThreadPerTaskExecutor()) {
            perTask.execute(Throng::early);
            Thread.sleep(1000);
            CountDownLatch started = new CountDownLatch(threads);
            for (int i = 0; i < threads; i++) perTask.execute(() -> { started.countDown(); many(); });
            started.await();
            Thread.sleep(1000);
            perTask.execute(Throng::late);
            // Each request has an executor of its own. It lasts long against the gap before the next, also on a crowded machine.
            for (long end = System.nanoTime() + Long.parseLong(args[1]) * 1_000_000; System.nanoTime() < end; ) {
                try (ExecutorService request = Executors.newVirtualThreadPerTaskExecutor()) {
                    for (int i = 0; i < 5; i++) request.submit(Throng::brief);
                }
            }
            END.countDown();
        }
        System.out.println("many " + MANY + "\nearly " + EARLY + "\nlate " + LATE + "\nbrief " + BRIEF);
    }
}
