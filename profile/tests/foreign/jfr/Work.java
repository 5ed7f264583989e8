package app;

import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;

/** Runs, waits and allocates in each way that a recording has an event for. */
public class Work {
    static final Object MONITOR = new int[0];
    static final ReentrantLock LOCK = new ReentrantLock();
    static volatile Object sink;

    interface Job {
        void run() throws Exception;
    }

    public static void main(String[] arguments) throws Exception {
        start("größe 😀 password=hunter2", Work::spin).join();
        IntStream.of(1).forEach(it -> sort());
        deep(100);
        start("allocator", Work::allocate).join();
        System.gc();

        Thread waiter;
        synchronized (MONITOR) {
            hold(waiter = start("blocked", Work::enter), Thread.State.BLOCKED);
        }
        waiter.join();
        LOCK.lock();
        hold(waiter = start("parked", Work::lock), Thread.State.WAITING);
        LOCK.unlock();
        waiter.join();

        ExecutorService pool = Executors.newSingleThreadExecutor();
        hold(pool.submit(Thread::currentThread).get(), Thread.State.WAITING);
        pool.submit(() -> {}).get();
        pool.shutdown();

        BlockingQueue<Object> tasks = new LinkedBlockingQueue<>();
        (waiter = new Thread(() -> work(tasks), "worker")).start();
        hold(waiter, Thread.State.WAITING);
        tasks.add(tasks);
        waiter.join();

        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket peer = server.accept()) {
            waiter = start("reader", () -> read(client));
            while (Arrays.stream(waiter.getStackTrace()).noneMatch(Work::blocksInSocket)) Thread.sleep(5);
            Thread.sleep(300);
            peer.getOutputStream().write(1);
            waiter.join();
        }
    }

    static Thread start(String name, Job job) throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        Thread thread = new Thread(() -> {
            started.countDown();
            try {
                job.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, name);
        thread.start();
        started.await();
        return thread;
    }

    static void hold(Thread thread, Thread.State state) throws Exception {
        while (thread.getState() != state) Thread.sleep(5);
        Thread.sleep(120);
    }

    static boolean blocksInSocket(StackTraceElement frame) {
        return frame.isNativeMethod() && frame.getMethodName().matches("socketRead0|read0|poll");
    }

    static long cpu() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    static void spin() {
        for (long end = cpu() + 250_000_000, x = 1; cpu() < end; sink = x) {
            for (int i = 0; i < 1_000_000; i++) x = x * 31 + i;
        }
    }

    static void sort() {
        for (long end = cpu() + 250_000_000; cpu() < end; ) {
            int[] numbers = new int[50_000];
            for (int i = 0; i < numbers.length; i++) numbers[i] = i * 7919 % 50_021;
            Arrays.sort(numbers);
        }
    }

    static void deep(int depth) {
        if (depth > 0) deep(depth - 1);
        else spin();
    }

    static void allocate() {
        for (int i = 0; i < 200_000; i++) sink = new byte[1000];
    }

    static void enter() {
        synchronized (MONITOR) {
            sink = null;
        }
    }

    static void lock() {
        LOCK.lock();
        LOCK.unlock();
    }

    static void work(BlockingQueue<Object> tasks) {
        try {
            while (tasks.take() != tasks) sink = null;
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void read(Socket socket) throws Exception {
        socket.getInputStream().read();
    }
}
