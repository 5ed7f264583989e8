package app;

import java.lang.management.ManagementFactory;
import java.util.concurrent.*;
import pprof.Pprof;
import pprof.Scope;

/** Scopes that allocate alike, each in another way. Prints the JVM's own count for one, and what the API counts. */
public class Allocating {
    static volatile Object sink;

    /** Small objects fill TLABs, and the large one goes around them. */
    static void allocate() {
        for (int i = 0; i < 20_000; i++) sink = new long[i % 64];
        sink = new byte[3 << 20];
    }

    static void inTurns() {
        allocate();
        Thread.yield();
        allocate();
    }

    static void all(String prefix, ExecutorService pool, ExecutorService virtual) throws Exception {
        try (Scope scope = Pprof.scope(prefix + "own")) {
            inTurns();
            try (Scope inner = Pprof.scope(prefix + "inner")) {
                inTurns();
            }
        }
        Future<?> other = pool.submit(Allocating::inTurns);
        try (Scope scope = Pprof.scope(prefix + "pooled")) {
            allocate();
            pool.submit(Allocating::allocate).get();
        }
        other.get();
        other = virtual.submit(Allocating::inTurns);
        try (Scope scope = Pprof.scope(prefix + "virtual")) {
            virtual.submit(Allocating::inTurns).get();
        }
        other.get();
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2), virtual = pool;
        try {
            virtual = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        } catch (NoSuchMethodException beforeJdk21) {
            // The pool stands in.
        }
        all("warm ", pool, virtual);
        all("", pool, virtual);

        com.sun.management.ThreadMXBean jvm = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long id = Thread.currentThread().getId(), before = jvm.getThreadAllocatedBytes(id);
        inTurns();
        System.out.println(jvm.getThreadAllocatedBytes(id) - before);

        Runnable task = Allocating::inTurns;
        System.out.println(Pprof.bytes(() -> pool.execute(task)).count());
        System.out.println(Pprof.bytes(() -> {}).count());
        try {
            Pprof.bytes(() -> sink = new long[126]).assertAtMost(1000);
        } catch (AssertionError failure) {
            System.out.println(failure.getMessage());
        }

        // The profile is written while this one is open.
        CountDownLatch done = new CountDownLatch(1);
        pool.submit(() -> {
            Pprof.scope("open");
            inTurns();
            done.countDown();
            Thread.sleep(Long.MAX_VALUE);
            return null;
        });
        done.await();
        System.exit(0);
    }
}
