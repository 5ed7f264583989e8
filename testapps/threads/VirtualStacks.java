// Virtual threads that yield at many depths, while pinned, on a contended monitor and in an initialiser.
// jdk 21
// jvm -Djdk.virtualThreadScheduler.parallelism=3
package app;

import java.util.concurrent.atomic.LongAdder;
import support.Work;

public class VirtualStacks {
    static final LongAdder TOTAL = new LongAdder();

    static class Slow {
        // expect $Slow.<clinit> 1
        static final int ONE;

        static {
            Work.sleep(10);
            ONE = 1;
        }
    }

    // Thread number i goes 20 i frames deep.
    // expect climb 15640
    // edge climb climb 15600
    static void climb(int depth) {
        if (depth % 50 == 0) Thread.yield();
        if (depth > 0) climb(depth - 1);
        else locked();
        if (depth % 70 == 0) Thread.yield();
        landed();
    }

    // expect locked 40
    // edge climb locked 40
    static synchronized void locked() {
        Work.sleep(1);
        landed();
    }

    // edge climb landed 15640
    // edge locked landed 40
    static void landed() {
        TOTAL.add(Slow.ONE);
    }

    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[40];
        for (int i = 0; i < threads.length; i++) {
            int depth = 20 * i;
            threads[i] = Thread.ofVirtual().unstarted(() -> climb(depth));
        }
        Work.runAll(threads);
        System.out.println(TOTAL);
    }
}
