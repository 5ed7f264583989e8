// Threads in the same compiled methods lose no call to each other.
package app;

import java.util.concurrent.atomic.AtomicLong;
import support.Work;

public class Contention {
    static final AtomicLong TOTAL = new AtomicLong();

    // expect leaf 4000000
    // edge pair leaf 4000000
    static int leaf(int n) {
        return n & 1;
    }

    // expect pair 2000000
    static int pair(int n) {
        return leaf(n) + leaf(n >> 1);
    }

    // expect race 8
    // edge - race 8
    static void race() {
        long sum = 0;
        for (int i = 0; i < 250_000; i++) sum += pair(i);
        TOTAL.addAndGet(sum);
    }

    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[8];
        for (int i = 0; i < threads.length; i++) threads[i] = new Thread(Contention::race);
        Work.runAll(threads);
        System.out.println(TOTAL);
    }
}
