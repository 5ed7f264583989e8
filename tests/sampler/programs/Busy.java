package app;

import java.io.*;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;

/** Arguments: a kind of work, and the milliseconds of CPU time to spend. Prints the CPU time of its thread. */
public class Busy {
    static long sink;
    static Object kept;
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static long cpu() { return THREADS.getCurrentThreadCpuTime(); }

    static long divide(long n) { return (n ^ Long.MAX_VALUE) / ((n & 6) + 3); }

    static void spin(int rounds) { for (int i = 0; i < rounds; i++) sink = divide(sink); }

    static void split() {
        spin(10_000);
        spin(30_000);
    }

    static void kernel(InputStream random, byte[] buffer) throws IOException {
        random.read(buffer);
    }

    static void garbage() {
        List<int[]> list = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) list.add(new int[20]);
        kept = list;
        if (++sink % 40 == 0) System.gc();
    }

    static void descend(int depth, Runnable work) {
        if (depth > 0) descend(depth - 1, work);
        else work.run();
    }

    static void onVirtualThread(Runnable task) throws Exception {
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).join();
    }

    public static void main(String[] args) throws Exception {
        long end = cpu() + Long.parseLong(args[1]) * 1_000_000;
        switch (args[0]) {
            case "split":
                while (cpu() < end) split();
                break;
            case "kernel":
                // Half of the time goes to the kernel's random numbers.
                InputStream random = new FileInputStream("/dev/urandom");
                byte[] buffer = new byte[8000];
                long reading = 0;
                for (long start = cpu(); start < end; start = cpu()) {
                    for (int i = 0; i < 20; i++) kernel(random, buffer);
                    long read = cpu();
                    reading += read - start;
                    while (cpu() < 2 * read - start) spin(10_000);
                }
                System.out.println("reading " + reading);
                break;
            case "faults":
                System.out.println("touching " + Faults.forHalfOfTheTime(end));
                break;
            case "garbage":
                while (cpu() < end) garbage();
                break;
            case "virtual":
                onVirtualThread(() -> descend(300, () -> {
                    for (int i = 0; i < Long.parseLong(args[1]) * 10; i++) {
                        Thread.yield();
                        spin(10_000);
                    }
                }));
                break;
            default:
                // Threads that each run for less than an interval.
                // Their CPU time begins before the JVM announces them, so it is also taken from their first line on.
                long[] total = {0, 0};
                while (total[0] < Long.parseLong(args[1]) * 1_000_000) {
                    Thread thread = new Thread(() -> {
                        long start = cpu();
                        spin(50_000);
                        total[0] += cpu();
                        total[1] += cpu() - start;
                    }, "brief");
                    thread.start();
                    thread.join();
                }
                System.out.println("brief " + total[0] + "\ninside " + total[1]);
        }
        System.out.println("main " + cpu());
    }
}
