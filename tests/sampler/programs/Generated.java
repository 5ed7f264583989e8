package app;

import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.LockSupport;

/**
 * A server whose shape is drawn from a seed. Arguments: the seed, and the milliseconds of CPU time to spend.
 * Prints the shape, and each method's CPU time by the clocks of the threads that ran it.
 */
public class Generated {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final AtomicLongArray SPENT = new AtomicLongArray(8);
    static volatile long sink;

    static long cpu() { return THREADS.getCurrentThreadCpuTime(); }

    static void spin(int steps) {
        long x = sink | 1;
        for (int i = 0; i < steps; i++) x = x * x + (x >>> 7) + i;
        sink = x;
    }

    static void m0(int steps) { spin(steps); }
    static void m1(int steps) { spin(steps); }
    static void m2(int steps) { spin(steps); }
    static void m3(int steps) { spin(steps); }
    static void m4(int steps) { spin(steps); }
    static void m5(int steps) { spin(steps); }
    static void m6(int steps) { spin(steps); }
    static void m7(int steps) { spin(steps); }

    /** Returns the CPU time of the call. */
    static long call(int method, int steps) {
        long before = cpu();
        switch (method) {
            case 0: m0(steps); break;
            case 1: m1(steps); break;
            case 2: m2(steps); break;
            case 3: m3(steps); break;
            case 4: m4(steps); break;
            case 5: m5(steps); break;
            case 6: m6(steps); break;
            default: m7(steps);
        }
        long ns = cpu() - before;
        SPENT.addAndGet(method, ns);
        return ns;
    }

    /** Each order of magnitude is as likely. */
    static int between(Random random, int least, int most) {
        return (int) (least * Math.pow((most + 1.0) / least, random.nextDouble()));
    }

    /** One kind of request: the methods that it calls in turn, and the threads that it runs on. */
    static class Load extends Thread {
        final int[] methods, steps, sleepsNs;
        /** Without a pool, each request has a new thread. */
        final int poolSize, burst, pauseNs;
        final AtomicLong leftNs;

        Load(Random random, long cpuNs) {
            int calls = 2 + random.nextInt(3), size = between(random, 100_000, 8_000_000);
            methods = random.ints(0, 8).distinct().limit(calls).toArray();
            steps = random.ints(calls, size / 3, size).toArray();
            sleepsNs = new int[calls];
            Arrays.setAll(sleepsNs, i -> random.nextInt(4) == 0 ? between(random, 50_000, 2_000_000) : 0);
            poolSize = random.nextInt(5) < 2 ? 0 : between(random, 1, 300);
            burst = between(random, 1, 12);
            pauseNs = random.nextBoolean() ? 0 : between(random, 100_000, 3_000_000);
            leftNs = new AtomicLong(cpuNs);
            System.out.printf("  pool %d, bursts of %d, pause %d: methods %s, steps %s, sleeps %s%n", poolSize, burst,
                pauseNs, Arrays.toString(methods), Arrays.toString(steps), Arrays.toString(sleepsNs));
        }

        void request() {
            for (int i = 0; i < methods.length; i++) {
                leftNs.addAndGet(-call(methods[i], ThreadLocalRandom.current().nextInt(steps[i] / 2, steps[i] * 3 / 2)));
                LockSupport.parkNanos(sleepsNs[i]);
            }
        }

        @Override public void run() {
            ExecutorService pool = Executors.newFixedThreadPool(Math.max(1, poolSize));
            Executor fresh = task -> new Thread(task, Long.toHexString(sink)).start();
            while (leftNs.get() > 0) {
                CompletableFuture<?>[] requests = new CompletableFuture<?>[burst];
                Arrays.setAll(requests, i -> CompletableFuture.runAsync(this::request, poolSize == 0 ? fresh : pool));
                CompletableFuture.allOf(requests).join();
                LockSupport.parkNanos(pauseNs);
            }
            pool.shutdown();
        }
    }

    public static void main(String[] args) throws Exception {
        // The first numbers from seeds that are close are close too.
        Random random = new Random(new SplittableRandom(Long.parseLong(args[0])).nextLong());
        for (int i = 0; i < 20_000; i++) spin(100);
        int phases = 1 + random.nextInt(3);
        for (int phase = 0; phase < phases; phase++) {
            System.out.println("phase " + phase);
            Load[] loads = new Load[1 + random.nextInt(3)];
            Arrays.setAll(loads, i -> new Load(random, Long.parseLong(args[1]) * 1_000_000 / phases / loads.length));
            for (Load load : loads) load.start();
            for (Load load : loads) load.join();
        }
        for (int method = 0; method < SPENT.length(); method++) System.out.println("m" + method + " " + SPENT.get(method));
    }
}
