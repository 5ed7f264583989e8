// A native agent that is ahead of ours calls the program on each new thread, before ours has heard of that thread.
// jvm -agentpath:{native} {pprof}
package app;

import java.util.concurrent.atomic.AtomicInteger;

public class EarlyCallback {
    static final AtomicInteger GREETED = new AtomicInteger();

    static class Guest extends Thread {
        Guest(long stackSize) {
            super(null, null, "guest", stackSize);
        }

        // expect $Guest.greet 4
        // edge - $Guest.greet 4
        void greet() {
            GREETED.incrementAndGet();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (long stackSize : new long[] {0, -1, 1 << 30, Long.MIN_VALUE}) {
            Thread guest = new Guest(stackSize);
            guest.start();
            guest.join();
        }
        System.out.println(GREETED);
    }
}
