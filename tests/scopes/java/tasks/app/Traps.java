package app;

import java.lang.ref.WeakReference;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import pprof.Pprof;
import pprof.Scope;

/** Work that only seems to belong to a scope. Each case is a scope that owns exactly 7 steps. */
public final class Traps {
    interface Body { void run() throws Exception; }

    static final Runnable SEVEN = () -> Work.tick(7), OTHERS = () -> Work.tick(1000);

    static void in(String name, Body body) throws Exception {
        try (Scope scope = Pprof.scope(name)) {
            body.run();
        }
    }

    static Runnable quietly(Body body) {
        return () -> {
            try {
                body.run();
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        };
    }

    static void finish(ExecutorService pool) throws InterruptedException {
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.HOURS);
    }

    /** Its only worker waits for the latch, and its queue has room for one. */
    static ThreadPoolExecutor blocked(CountDownLatch latch, RejectedExecutionHandler policy) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(1, 1, 1, TimeUnit.HOURS, new ArrayBlockingQueue<>(1), policy);
        pool.execute(quietly(latch::await));
        return pool;
    }

    static void poolMadeInside() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1, loop -> new Thread(() -> { OTHERS.run(); loop.run(); }));
        in("pool", () -> {
            pool.submit(SEVEN).get();
        });
        pool.execute(OTHERS);
        finish(pool);
    }

    static void periodic() throws Exception {
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(1);
        Timer timer = new Timer();
        CountDownLatch pooled = new CountDownLatch(5), timed = new CountDownLatch(5);
        in("periodic", () -> {
            pool.scheduleAtFixedRate(() -> { SEVEN.run(); pooled.countDown(); }, 0, 1, TimeUnit.MILLISECONDS);
            pooled.await();
        });
        in("timer", () -> {
            timer.schedule(new TimerTask() { public void run() { SEVEN.run(); timed.countDown(); } }, 0, 1);
            timed.await();
        });
        timer.cancel();
        finish(pool);
    }

    static void server() throws Exception {
        try (ServerSocket door = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            in("server", () -> {
                Thread server = new Thread(quietly(() -> { door.accept().close(); OTHERS.run(); }));
                server.start();
                new Socket(door.getInetAddress(), door.getLocalPort()).close();
                server.join();
                SEVEN.run();
            });
        }
    }

    static void background() throws Exception {
        BlockingQueue<Runnable> jobs = new LinkedBlockingQueue<>();
        CountDownLatch begun = new CountDownLatch(1), over = new CountDownLatch(1);
        Thread worker = new Thread(quietly(() -> { SEVEN.run(); jobs.take().run(); }));
        Thread daemon = new Thread(quietly(() -> { SEVEN.run(); begun.countDown(); over.await(); OTHERS.run(); }));
        Thread late = new Thread(quietly(() -> { over.await(); SEVEN.run(); }));
        in("own worker", worker::start);
        in("daemon", () -> { daemon.setDaemon(true); daemon.start(); begun.await(); });
        in("outlives", late::start);
        jobs.add(OTHERS);
        over.countDown();
        for (Thread thread : Arrays.asList(worker, daemon, late)) thread.join();
    }

    /** The same object is queued again later, by nobody. */
    static void neverRuns(String name, RejectedExecutionHandler policy, boolean removes) throws Exception {
        CountDownLatch latch = new CountDownLatch(1), idle = new CountDownLatch(1);
        ThreadPoolExecutor pool = blocked(latch, policy);
        boolean isOldest = removes || policy instanceof ThreadPoolExecutor.DiscardOldestPolicy;
        if (!isOldest) pool.execute(idle::countDown);
        in(name, () -> {
            SEVEN.run();
            try {
                pool.execute(OTHERS);
            } catch (RejectedExecutionException expected) {
                // It never runs.
            }
        });
        if (removes && !pool.remove(OTHERS)) throw new AssertionError("the queue holds something else");
        if (isOldest) pool.execute(idle::countDown);
        latch.countDown();
        idle.await();
        pool.execute(OTHERS);
        finish(pool);
    }

    static void failing() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1, loop -> {
            Thread thread = new Thread(loop);
            thread.setUncaughtExceptionHandler((dying, failure) -> OTHERS.run());
            return thread;
        });
        in("failing", () -> pool.execute(() -> { SEVEN.run(); throw new IllegalStateException(); }));
        pool.execute(OTHERS);
        finish(pool);
    }

    static void keptAlive() throws Exception {
        CountDownLatch latch = new CountDownLatch(1);
        ThreadPoolExecutor pool = blocked(latch, new ThreadPoolExecutor.AbortPolicy());
        List<WeakReference<Object>> dropped = new ArrayList<>();
        in("dropped", () -> {
            SEVEN.run();
            Runnable task = new FutureTask<>(OTHERS, null), stage = new FutureTask<>(OTHERS, null);
            pool.execute(task);
            new CompletableFuture<Void>().thenRun(stage);
            dropped.addAll(Arrays.asList(new WeakReference<>(task), new WeakReference<>(stage)));
        });
        pool.getQueue().clear();
        System.gc();
        if (dropped.stream().anyMatch(it -> it.get() != null)) throw new AssertionError("a task was kept alive");
        latch.countDown();
        finish(pool);
    }

    /** A count waits for the threads that its code has started, so it must hear of a virtual one's end. */
    static void virtualThreadEnds() throws Exception {
        if (Arrays.stream(Thread.class.getMethods()).noneMatch(it -> it.getName().equals("isVirtual"))) return;
        java.lang.reflect.Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        Pprof.calls("app.Work.step", () -> ((Thread) start.invoke(null, SEVEN)).join()).assertExactly(7);
    }

    public static void main(String[] args) throws Exception {
        // Without scope=, the hooks come with the API's first use, when this pool's worker is already waiting.
        ExecutorService older = Executors.newSingleThreadExecutor();
        older.submit(OTHERS).get();
        in("older pool", () -> older.execute(SEVEN));
        finish(older);

        poolMadeInside();
        periodic();
        server();
        background();
        neverRuns("aborted", new ThreadPoolExecutor.AbortPolicy(), false);
        neverRuns("discarded", new ThreadPoolExecutor.DiscardPolicy(), false);
        neverRuns("displaced", new ThreadPoolExecutor.DiscardOldestPolicy(), false);
        neverRuns("removed", new ThreadPoolExecutor.AbortPolicy(), true);
        failing();
        keptAlive();
        virtualThreadEnds();
    }
}
