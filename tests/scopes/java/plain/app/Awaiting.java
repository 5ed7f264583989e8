package app;

import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.*;
import pprof.Calls;
import pprof.Pprof;

/** Prints what counts come to whose calls are made on other threads. */
public class Awaiting {
    static void show(String title, long limit, Pprof.Code<Exception> code) {
        try {
            Calls calls = Pprof.calls("app.Work.step", code);
            calls.assertAtMost(limit);
            System.out.println(title + ": " + calls.count());
        } catch (Exception failure) {
            System.out.println(title + ": " + failure.getMessage());
        }
    }

    static Thread start(Callable<?> work) {
        Thread thread = new Thread(new FutureTask<>(work));
        thread.start();
        return thread;
    }

    static Object slowly(int steps) throws InterruptedException {
        Thread.sleep(100);
        Work.tick(steps);
        return null;
    }

    public static void main(String[] args) throws Exception {
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(1);
        pool.submit(() -> {}).get();
        Semaphore requests = new Semaphore(0), replies = new Semaphore(0);
        start(() -> {
            for (;; replies.release()) {
                requests.acquire();
                Work.tick(7);
            }
        });
        Pprof.Code<Exception> request = () -> {
            requests.release();
            replies.acquire();
        };

        show("old pool", 9, () -> pool.submit(() -> Work.tick(3)).get());
        show("not joined", 9, () -> {
            pool.submit(() -> slowly(1));
            pool.submit(() -> slowly(1));
            start(() -> slowly(2));
        });
        show("delayed", 9, () -> pool.schedule(() -> Work.tick(5), 100, TimeUnit.MILLISECONDS));
        show("cancelled", 0, () -> {
            pool.schedule(() -> {}, 9, TimeUnit.SECONDS).cancel(false);
            pool.schedule(() -> Work.tick(1), 1, TimeUnit.HOURS);
            new Timer().schedule(new TimerTask() { public void run() {} }, 3_600_000);
            new CompletableFuture<>().thenRun(() -> Work.tick(1));
        });
        show("left idle", 1, () -> {
            Executors.newFixedThreadPool(1).execute(() -> Work.tick(1));
            start(() -> new LinkedBlockingQueue<>().take());
        });
        show("stuck", 9, () -> start(() -> new FutureTask<>(() -> 0).get()));
        show("untraced, within", 7, request);
        show("untraced", 6, request);
        pool.submit(() -> show("beside others", 0, request)).get();
        System.exit(0);
    }
}
