// Threads that end before the first sample keep their counts, and leave nothing to the next one.
// size 500 100000
package app;

import java.util.concurrent.atomic.AtomicLong;
import support.Work;

public class ShortThreads {
    static final AtomicLong TOTAL = new AtomicLong();

    // expect live 1n
    // edge - live 1n
    static void live() {
        step();
        step();
    }

    // expect step 2n
    // edge live step 2n
    static void step() {
        TOTAL.incrementAndGet();
    }

    public static void main(String[] args) throws Exception {
        Thread[] batch = new Thread[10];
        for (int left = Integer.parseInt(args[0]); left > 0; left -= batch.length) {
            for (int i = 0; i < batch.length; i++) batch[i] = new Thread(ShortThreads::live);
            Work.runAll(batch);
        }
        System.out.println(TOTAL);
    }
}
