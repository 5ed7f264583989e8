// Virtual threads, all alive at once, park under probed frames and wake on other carriers.
// jdk 21
// size 5000 1000000
// jvm -Djdk.virtualThreadScheduler.parallelism=4 -Xmx3g
package app;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;

public class VirtualThreads {
    static final LongAdder TOTAL = new LongAdder();
    static final RuntimeException REFUSED = new IllegalStateException();
    static CountDownLatch started, finished;

    // expect serve 1n
    // edge - lambda$main$* 1n
    static void serve(int id) {
        try {
            fetch(id);
        } catch (IllegalStateException | InterruptedException e) {
            Thread.yield();
            record(1);
        }
        finished.countDown();
    }

    // expect fetch 1n
    // edge serve fetch 1n
    static void fetch(int id) throws InterruptedException {
        record(id);
        started.countDown();
        started.await();
        record(id);
        throw REFUSED;
    }

    // expect record 3n
    // edge fetch record 2n
    // edge serve record 1n
    static void record(int n) {
        TOTAL.add(n);
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        started = new CountDownLatch(count);
        finished = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            int id = i;
            Thread.startVirtualThread(() -> serve(id));
        }
        finished.await();
        System.out.println(TOTAL);
    }
}
