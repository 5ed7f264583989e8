package app;

import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/**
 * Virtual threads that each wait in a method of their own, for a second or until a line of input. Prints each method
 * with the nanoseconds that it measured, and then with the stack that the JVM gave, outermost frame first.
 */
public class Parks {
    interface Wait { void run() throws Exception; }

    static final Object HELD = new Object(), NOTIFIED = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static final CompletableFuture<String> DONE = new CompletableFuture<>();
    static final BlockingQueue<String> REPLIES = new LinkedBlockingQueue<>(), JOBS = new LinkedBlockingQueue<>();
    static final Map<String, Thread> THREADS = new ConcurrentHashMap<>();
    static final CountDownLatch ENDED = new CountDownLatch(11);
    static int entered;

    static void inSleep() throws Exception { Thread.sleep(600_000); }

    static void inLock() { LOCK.lock(); }

    static void inMonitor() {
        synchronized (HELD) {
            entered++;
        }
    }

    static void inWait() throws Exception { synchronized (NOTIFIED) { NOTIFIED.wait(); } }

    static void inQueue() throws Exception { REPLIES.take(); }

    static void inFuture() throws Exception { DONE.get(); }

    static void inSocket(Socket socket) throws Exception { socket.getInputStream().read(); }

    static void inWorker() throws Exception { while (true) entered += JOBS.take().length(); }

    static void inPool() throws Exception { DONE.get(); }

    static void inFork() throws Exception { DONE.get(); }

    /** A class's initialiser pins its thread. */
    static class Pinning { static { inPinned(); } }

    static void inPinned() { DONE.join(); }

    static Runnable timed(String name, Wait wait) {
        return () -> {
            THREADS.put(name, Thread.currentThread());
            long start = System.nanoTime();
            try {
                wait.run();
            } catch (Exception interrupted) {
                // That ends some of the waits.
            }
            System.out.println(name + " " + (System.nanoTime() - start));
            ENDED.countDown();
        };
    }

    /** The API is a preview, and differs between releases. */
    static void fork(Runnable task) {
        try {
            Class<?> type = Class.forName("java.util.concurrent.StructuredTaskScope");
            Object scope = type.isInterface() ? type.getMethod("open").invoke(null) : type.getConstructor().newInstance();
            type.getMethod("fork", Callable.class).invoke(scope, Executors.callable(task));
            type.getMethod("join").invoke(scope);
            ((AutoCloseable) scope).close();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket silent = new Socket(server.getInetAddress(), server.getLocalPort());
        ExecutorService perTask = Executors.newVirtualThreadPerTaskExecutor();
        ExecutorService pool = Executors.newFixedThreadPool(1, Thread.ofVirtual().factory());
        StringBuilder stacks = new StringBuilder();
        LOCK.lock();
        synchronized (HELD) {
            Thread.startVirtualThread(timed("inSleep", Parks::inSleep));
            Thread.startVirtualThread(timed("inLock", Parks::inLock));
            Thread.startVirtualThread(timed("inMonitor", Parks::inMonitor));
            Thread.startVirtualThread(timed("inWait", Parks::inWait));
            Thread.startVirtualThread(timed("inWorker", Parks::inWorker));
            Thread.startVirtualThread(timed("inPinned", Pinning::new));
            Thread.startVirtualThread(() -> fork(timed("inFork", Parks::inFork)));
            perTask.execute(timed("inQueue", Parks::inQueue));
            perTask.execute(timed("inFuture", Parks::inFuture));
            perTask.execute(timed("inSocket", () -> inSocket(silent)));
            pool.execute(timed("inPool", Parks::inPool));
            while (THREADS.size() < ENDED.getCount() || THREADS.values().stream().anyMatch(it -> it.getState() == Thread.State.RUNNABLE)) {
                Thread.sleep(5);
            }
            System.err.println("waiting");
            if (args.length > 0) System.in.read();
            else Thread.sleep(1000);
            THREADS.forEach((name, thread) -> {
                stacks.append(name);
                for (StackTraceElement frame : Arrays.asList(thread.getStackTrace()).reversed()) {
                    stacks.append(";" + frame.getClassName() + "." + frame.getMethodName() + ":" + Math.max(0, frame.getLineNumber()));
                }
                stacks.append("\n");
            });
        }
        LOCK.unlock();
        DONE.complete("");
        for (String name : List.of("inSleep", "inWait", "inWorker", "inQueue", "inSocket")) THREADS.get(name).interrupt();
        ENDED.await();
        pool.shutdown();
        System.out.print(stacks);
    }
}
