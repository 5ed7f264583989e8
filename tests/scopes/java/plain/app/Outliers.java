package app;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import pprof.Pprof;
import pprof.Scope;

/**
 * In each scope a few entries are slow, for a reason of that scope's own. Prints each scope's name, and then for each
 * entry the nanoseconds that it took as seen from inside and from outside.
 */
@SuppressWarnings("try")
public class Outliers {
    static final int ENTRIES = 9, SLOW = 4;
    static final Object STOCK = new Object();
    static final ExecutorService POOL = Executors.newSingleThreadExecutor();
    static List<long[]> heap = new ArrayList<>();
    static long typicalNs;

    interface Body {
        void run(int entry) throws Exception;
    }

    static class Catalog {
        static {
            delay();
        }

        static void use() {}
    }

    /** Long against the typical entry, on however slow a machine. */
    static long longMillis() {
        return 300 + typicalNs * 10 / 1_000_000;
    }

    static void delay() {
        for (long end = System.nanoTime() + longMillis() * 1_000_000; System.nanoTime() < end; ) {
            LockSupport.parkNanos(1_000_000);
        }
    }

    static void measure(String name, int entries, Body before, Body body) throws Exception {
        StringBuilder line = new StringBuilder(name);
        for (int entry = 0; entry < entries; entry++) {
            before.run(entry);
            long outside = System.nanoTime(), inside;
            try (Scope scope = Pprof.scope(name)) {
                inside = System.nanoTime();
                Work.tick(5);
                Thread.sleep(2);
                body.run(entry);
                inside = System.nanoTime() - inside;
            }
            if (entry == 1) typicalNs = inside;
            line.append(' ').append(inside).append('/').append(System.nanoTime() - outside);
        }
        System.out.println(line);
    }

    static void measure(String name, Body whenSlow) throws Exception {
        measure(name, ENTRIES, entry -> {}, entry -> { if (entry == SLOW) whenSlow.run(entry); });
    }

    static void holdStock() throws Exception {
        CountDownLatch held = new CountDownLatch(1);
        POOL.submit(() -> { synchronized (STOCK) { held.countDown(); delay(); } });
        held.await();
    }

    static void takeStock() {
        synchronized (STOCK) { Work.sink++; }
    }

    static void nap() throws Exception {
        Thread.sleep(longMillis());
    }

    static void compute() {
        Work.tick(2000);
        Work.spin(longMillis());
    }

    public static void main(String[] args) throws Exception {
        Work.spin(1);
        POOL.submit(Work::step).get();
        measure("warm", entry -> {});
        if (args.length == 0) {
            measureOthers();
        } else if (args[0].equals("reset")) {
            measure("cut", 8, entry -> {}, entry -> { if (entry == SLOW) { nap(); Pprof.reset(); } });
        }
        measure("task", entry -> POOL.submit(Outliers::compute).get());
        POOL.shutdown();
        Pprof.scope("unfinished");
    }

    static void measureOthers() throws Exception {
        measure("lock", ENTRIES, entry -> { if (entry == SLOW) holdStock(); }, entry -> takeStock());
        measure("hoard", entry -> { heap.add(new long[1_000_000]); Thread.sleep(150); });
        measure("class", entry -> Catalog.use());
        measure("outer", entry -> { try (Scope scope = Pprof.scope("inner")) { delay(); } });
        measure("often", 21, entry -> {}, entry -> { if (entry % 3 == 1 && entry > 1) { Work.tick(100); Thread.sleep(150); } });
        for (int i = 0; i < 300_000; i++) heap.add(new long[1]);
        measure("pause", entry -> {
            for (long end = System.nanoTime() + longMillis() * 1_000_000; System.nanoTime() < end; ) System.gc();
        });
        try {
            java.lang.reflect.Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
            Runnable task = new java.util.concurrent.FutureTask<>(() -> { measure("virtual", entry -> nap()); return 0; });
            ((Thread) start.invoke(null, task)).join();
        } catch (NoSuchMethodException before21) {
            measure("virtual", entry -> nap());
        }
        for (int i = 0; i < 20_000; i++) {
            try (Scope scope = Pprof.scope("quick")) {
                Work.step();
                if (i == 15_000) nap();
            }
        }
    }
}
