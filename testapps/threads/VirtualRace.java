// Virtual threads call one hot method at once, and change carriers in every way that there is. Two that counted in one
// block would lose calls.
// jdk 21
// jvm -Djdk.virtualThreadScheduler.parallelism=4
// size 200 2000
// unjudged it makes too many calls
package app;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

public class VirtualRace {
    static final Object MONITOR = new Object();

    // expect step 800000n
    // edge burst step 800000n
    static int step(int x) {
        return x * 31 + 7;
    }

    // expect burst 40n
    static int burst(int x) {
        for (int i = 0; i < 20_000; i++) x = step(x);
        return x;
    }

    static int hop(int rounds) throws InterruptedException {
        int x = 0;
        for (int round = 0; round < rounds; round++) {
            x = burst(x);
            Thread.yield();
            x = burst(x);
            LockSupport.parkNanos(1000);
            x = burst(x);
            synchronized (MONITOR) {
                x = burst(x);
                if (round % 16 == 0) MONITOR.wait(1);
                x = burst(x);
            }
        }
        return x;
    }

    static String describe(Thread thread) {
        ThreadGroup group = thread.getThreadGroup();
        return thread.getState() + " " + thread.getPriority() + " " + thread.isDaemon() + " " + (group == null ? null : group.getName());
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            threads.add(Thread.startVirtualThread(() -> {
                try {
                    System.out.println(hop(Integer.parseInt(args[0])) + " " + describe(Thread.currentThread()));
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println(describe(threads.get(0)));
    }
}
