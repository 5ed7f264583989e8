package app;

import java.io.InputStream;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Threads that each wait in one way. Prints their stacks as the JVM gives them, outermost frame first. */
public class Waits {
    static class Ledger { }

    interface Wait { void run() throws Exception; }

    static final Ledger LEDGER = new Ledger();
    static final ReentrantLock LOCK = new ReentrantLock();
    static final ReadWriteLock READ_WRITE = new ReentrantReadWriteLock();
    static final Map<Thread, Thread.State> THREADS = new LinkedHashMap<>();
    static volatile long sink;

    static void nested(int depth, Wait wait) throws Exception {
        if (depth > 0) nested(depth - 1, wait);
        else call(wait);
    }

    static void call(Wait wait) throws Exception { wait.run(); }

    static void start(String name, Thread.State state, Wait wait) {
        Thread thread = new Thread(() -> {
            try {
                // The same frames are then compiled, with `call` inlined.
                for (int i = 0; i < 3000; i++) nested(3, () -> sink++);
                nested(3, wait);
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, name);
        thread.setDaemon(true);
        THREADS.put(thread, state);
        thread.start();
    }

    static class Slow {
        static { for (int i = 0; i < 100; i++) LockSupport.park(); }
        static void touch() { }
    }

    static boolean waits(Thread thread) {
        StackTraceElement[] stack = thread.getStackTrace();
        return thread.getState() == THREADS.get(thread) && stack.length > 0
            && (thread.getState() != Thread.State.RUNNABLE || stack[0].isNativeMethod() && stack[0].getMethodName().contains("ead0"));
    }

    public static void main(String[] args) throws Exception {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        InputStream silent = new Socket(server.getInetAddress(), server.getLocalPort()).getInputStream();
        ExecutorService pool = Executors.newSingleThreadExecutor(task -> new Thread(task, "pool"));
        pool.submit(() -> { }).get();
        LOCK.lock();
        READ_WRITE.writeLock().lock();
        long began = System.nanoTime();
        synchronized (LEDGER) {
            start("monitor", Thread.State.BLOCKED, () -> { synchronized (LEDGER) { sink++; } });
            start("two lines", Thread.State.BLOCKED, () -> twoLines());
            start("lock", Thread.State.WAITING, () -> LOCK.lock());
            start("read lock", Thread.State.WAITING, () -> READ_WRITE.readLock().lock());
            start("latch", Thread.State.WAITING, () -> new CountDownLatch(1).await());
            start("queue", Thread.State.WAITING, () -> new LinkedBlockingQueue<>().take());
            start("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
            start("wait", Thread.State.WAITING, () -> { Object signal = new Object(); synchronized (signal) { signal.wait(); } });
            start("socket", Thread.State.RUNNABLE, () -> silent.read());
            start("initialiser", Thread.State.WAITING, () -> Slow.touch());
            start("reflection", Thread.State.WAITING, () -> Waits.class.getDeclaredMethod("parkForEver").invoke(null));
            for (Thread thread : THREADS.keySet()) while (!waits(thread)) Thread.sleep(5);
            // Longer than any wait for the JIT on the way here.
            Thread.sleep(500 + (System.nanoTime() - began) / 1_000_000);
            for (Thread thread : THREADS.keySet()) {
                StringBuilder line = new StringBuilder();
                for (StackTraceElement frame : thread.getStackTrace()) {
                    line.insert(0, ";" + frame.getClassName() + "." + frame.getMethodName() + ":" + Math.max(0, frame.getLineNumber()));
                }
                System.out.println(thread.getName() + line);
            }
            System.exit(server.isClosed() ? 1 : 0);
        }
    }

    static void twoLines() {
        synchronized (LEDGER) {
            sink++;
        }
    }

    static void parkForEver() { while (true) LockSupport.park(); }
}
