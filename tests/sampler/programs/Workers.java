package app;

import java.net.*;
import java.util.*;
import java.util.concurrent.*;

/** Threads that wait for work, and threads that wait amid it. A thread's name says which. */
public class Workers {
    interface Body { void run() throws Exception; }

    static final BlockingQueue<Runnable> JOBS = new LinkedBlockingQueue<>(), NEVER = new LinkedBlockingDeque<>();
    static volatile boolean running = true;
    static volatile int sent;

    static class Mailbox {
        final Deque<Runnable> letters = new ArrayDeque<>();

        synchronized Runnable next() throws InterruptedException {
            while (letters.isEmpty()) wait();
            return letters.remove();
        }
    }

    static class SlowQueue {
        void take() throws InterruptedException { Thread.sleep(100_000); }
    }

    static BlockingQueue<Runnable> never() { return NEVER; }

    static void send() { sent++; }

    static void serveOne() throws InterruptedException { NEVER.take().run(); }

    /** It asks for work and does it on one line. */
    static void serve(BlockingQueue<Runnable> jobs) throws InterruptedException { while (true) jobs.take().run(); }

    static void start(String name, Body body) {
        Thread thread = new Thread(() -> {
            try { body.run(); } catch (Exception e) { throw new IllegalStateException(e); }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] args) throws Exception {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        start("idle: take", () -> { while (true) NEVER.take().run(); });
        start("idle: poll", () -> {
            while (running && !Thread.currentThread().isInterrupted()) {
                Runnable job = never().poll(50, TimeUnit.MILLISECONDS);
                if (job != null) job.run();
            }
        });
        start("idle: in a method", () -> { while (running) serveOne(); });
        start("idle: own queue", () -> { for (Mailbox box = new Mailbox(); ; ) box.next().run(); });
        start("idle: accept", () -> { while (true) server.accept().close(); });

        start("waiting: one reply", () -> NEVER.take());
        start("waiting: one letter", () -> new Mailbox().next());
        start("waiting: some replies", () -> { for (int i = 0; i < 10; i++) NEVER.take(); });
        start("waiting: after sending", () -> { while (true) { send(); NEVER.take(); } });
        start("waiting: named like a queue", () -> { for (SlowQueue queue = new SlowQueue(); ; ) queue.take(); });
        start("waiting: for room", () -> { for (BlockingQueue<String> full = new SynchronousQueue<>(); ; ) full.put(""); });
        JOBS.add(() -> { try { while (true) serveOne(); } catch (InterruptedException e) { } });
        start("waiting: in a job", () -> serve(JOBS));
        Thread.sleep(300);
        start("idle: beside a job", () -> serve(NEVER));
        Thread.sleep(1500);
    }
}
