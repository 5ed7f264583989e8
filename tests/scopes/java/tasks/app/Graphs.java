package app;

import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.stream.IntStream;
import pprof.Pprof;
import pprof.Scope;

/**
 * {@code Graphs SEED ROUNDS}: several threads open scopes, or none, and grow random graphs of tasks on shared pools.
 * Each task is told whose it is, and counts its own steps. It prints {@code NAME ENTRIES STEPS} for each owner.
 */
public final class Graphs {
    static final int OWNERS = 5, NOBODY = 0, DEPTH = 4, KINDS = 15;
    static final AtomicLongArray STEPS = new AtomicLongArray(OWNERS), ENTRIES = new AtomicLongArray(OWNERS);
    static final AtomicLong PENDING = new AtomicLong();

    static final ForkJoinPool FORKS = new ForkJoinPool(3);
    static final ScheduledExecutorService LATER = Executors.newScheduledThreadPool(2);
    static final Timer TIMER = new Timer();
    static final List<ExecutorService> POOLS = new ArrayList<>(Arrays.asList(
            Executors.newFixedThreadPool(3), Executors.newCachedThreadPool(), Executors.newSingleThreadExecutor(),
            new ThreadPoolExecutor(0, 2, 1, TimeUnit.MILLISECONDS, new ArrayBlockingQueue<>(2), new ThreadPoolExecutor.CallerRunsPolicy()),
            new ThreadPoolExecutor(2, 2, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>()) {
                @Override protected void beforeExecute(Thread thread, Runnable task) {}
            },
            FORKS, ForkJoinPool.commonPool(), LATER));
    /** Whoever comes by completes these, with the stages that others have added. */
    static final Queue<CompletableFuture<Void>> PROMISES = new ConcurrentLinkedQueue<>();
    /** One object, which all owners hand over at once. */
    static final Runnable SHARED = () -> {
        Work.step();
        PENDING.decrementAndGet();
    };

    static void steps(int owner, int count) {
        STEPS.addAndGet(owner, count);
        Work.tick(count);
    }

    static Runnable task(int owner, int depth, long seed) {
        PENDING.incrementAndGet();
        return () -> {
            grow(owner, depth, new SplittableRandom(seed));
            PENDING.decrementAndGet();
        };
    }

    static void grow(int owner, int depth, SplittableRandom random) {
        steps(owner, 1 + random.nextInt(9));
        for (int children = depth == 0 ? 0 : 1 + random.nextInt(2); children > 0; children--) {
            handOver(owner, task(owner, depth - 1, random.nextLong()), random);
        }
        steps(owner, 1);
    }

    static void handOver(int owner, Runnable task, SplittableRandom random) {
        ExecutorService pool = POOLS.get(random.nextInt(POOLS.size()));
        switch (random.nextInt(KINDS)) {
            case 0: pool.execute(task); break;
            case 1: pool.submit(task); break;
            case 2: LATER.schedule(task, random.nextInt(300), TimeUnit.MICROSECONDS); break;
            case 3: TIMER.schedule(new TimerTask() { public void run() { task.run(); } }, random.nextInt(2)); break;
            case 4: new Thread(task).start(); break;
            case 5: CompletableFuture.runAsync(() -> steps(owner, 2), pool).thenRunAsync(task); break;
            case 6: promise().thenRun(task); break;
            case 7: promise().runAfterBothAsync(promise(), task, pool); break;
            case 8: promise().runAfterEither(promise(), () -> steps(owner, 3)).whenComplete((value, failure) -> task.run()); break;
            case 9: IntStream.range(0, 16).parallel().forEach(index -> steps(owner, index)); task.run(); break;
            case 10: new Halves(owner, 3).invoke(); ForkJoinTask.adapt(task).fork(); break;
            case 11: FORKS.invoke(new Halves(owner, 3)); task.run(); break;
            case 12: keepPromise(); task.run(); break;
            default:
                PENDING.incrementAndGet();
                STEPS.incrementAndGet(owner);
                pool.execute(SHARED);
                task.run();
        }
    }

    static CompletableFuture<Void> promise() {
        CompletableFuture<Void> promise = new CompletableFuture<>();
        PROMISES.add(promise);
        return promise;
    }

    static boolean keepPromise() {
        CompletableFuture<Void> promise = PROMISES.poll();
        return promise != null && promise.complete(null);
    }

    static final class Halves extends RecursiveAction {
        final int owner, depth;

        Halves(int owner, int depth) {
            this.owner = owner;
            this.depth = depth;
        }

        @Override protected void compute() {
            if (depth > 0) invokeAll(new Halves(owner, depth - 1), new Halves(owner, depth - 1));
            steps(owner, 1);
        }
    }

    static void round(long seed) throws InterruptedException {
        List<Thread> clients = new ArrayList<>();
        for (int client = 0; client < 4; client++) {
            SplittableRandom random = new SplittableRandom(seed * 4 + client);
            clients.add(new Thread(() -> {
                for (int entry = 0; entry < 10; entry++) {
                    int owner = random.nextInt(OWNERS);
                    ENTRIES.incrementAndGet(owner);
                    try (Scope scope = owner == NOBODY ? null : Pprof.scope("owner" + owner)) {
                        grow(owner, DEPTH, random);
                    }
                }
            }));
        }
        clients.forEach(Thread::start);
        for (Thread client : clients) client.join();
        while (PENDING.get() > 0) {
            if (!keepPromise()) Thread.sleep(1);
        }
    }

    /** A negative number of rounds is seconds, with the process's memory after each round. */
    public static void main(String[] args) throws Exception {
        try {
            POOLS.add((ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null));
        } catch (NoSuchMethodException beforeJdk21) {
            // There are only platform threads.
        }
        long seed = Long.parseLong(args[0]) << 32, rounds = Long.parseLong(args[1]);
        long end = System.nanoTime() - rounds * 1_000_000_000L;
        for (int round = 0; round < rounds || System.nanoTime() < end; round++) {
            round(seed + round);
            if (rounds < 0) java.nio.file.Files.readAllLines(java.nio.file.Paths.get("/proc/self/status")).stream()
                    .filter(line -> line.startsWith("VmRSS")).forEach(System.err::println);
        }
        for (int owner = 1; owner < OWNERS; owner++) {
            System.out.println("owner" + owner + " " + ENTRIES.get(owner) + " " + STEPS.get(owner));
        }
        System.exit(0);
    }
}
