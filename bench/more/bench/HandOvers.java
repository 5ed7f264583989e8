package bench;

import java.lang.management.ManagementFactory;
import java.util.concurrent.*;

/** Prints the CPU time, in nanoseconds, of handing an empty task to another thread in each of three ways. */
public final class HandOvers {
    private static final int BATCH = 2000;
    private static final int BATCHES = 500;
    private static final int TURNS = 4;

    /** The scope, if the agent is told so. */
    static void batch(Executor executor) throws InterruptedException {
        CountDownLatch done = new CountDownLatch(BATCH);
        for (int task = 0; task < BATCH; task++) {
            executor.execute(done::countDown);
        }
        done.await();
    }

    public static void main(String[] args) throws InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        Executor stages = task -> {
            CompletableFuture<Void> promise = new CompletableFuture<>();
            promise.thenRun(task);
            promise.complete(null);
        };
        com.sun.management.OperatingSystemMXBean process =
                (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        for (Executor executor : new Executor[] {pool, new ForkJoinPool(1), stages}) {
            long least = Long.MAX_VALUE;
            for (int turn = 0; turn < TURNS; turn++) {
                long start = process.getProcessCpuTime();
                for (int index = 0; index < BATCHES; index++) {
                    batch(executor);
                }
                least = Math.min(least, process.getProcessCpuTime() - start);
            }
            System.out.println(least / (BATCH * BATCHES));
        }
        pool.shutdown();
    }
}
