package app;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;

/** Methods that take turns to allocate, about 1 MB each in a round. It prints the JVM's own count for each. */
public class Sizes {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final Map<String, AtomicLong> COUNTED = new LinkedHashMap<>();
    static final List<Object> LIST = new ArrayList<>(java.util.Arrays.asList(new Object[2_000]));
    static Object kept;

    static void tiny() { for (int i = 0; i < 40_000; i++) kept = new long[1]; }
    static void pages() { for (int i = 0; i < 250; i++) kept = new byte[4_000]; }
    static void smallBuffers() { for (int i = 0; i < 80; i++) kept = new byte[12_000]; }
    static void buffers() { for (int i = 0; i < 33; i++) kept = new byte[30_000]; }
    static void middling() { for (int i = 0; i < 10; i++) kept = new byte[100_000]; }
    static void afterMiddling() { for (int i = 0; i < 12_500; i++) kept = new byte[64]; }
    static void large() { for (int i = 0; i < 4; i++) kept = new byte[250_000]; }
    static void afterLarge() { for (int i = 0; i < 12_500; i++) kept = new byte[64]; }
    static void huge() { kept = new byte[4_000_000]; }
    static void mixedSmall() { for (int i = 0; i < 625; i++) kept = new byte[64]; }
    static void mixedArray() { kept = new byte[50_000]; }
    static void clones() { for (int i = 0; i < 125; i++) kept = new ArrayList<>(LIST); }
    static void appends() { String text = ""; for (int i = 0; i < 400; i++) kept = text = text.concat("0123456789"); }
    static void firstOfThread() { for (int i = 0; i < 625; i++) kept = new byte[64]; }
    static void lastOfThread() { for (int i = 0; i < 50; i++) kept = new byte[1_000]; }
    static void onVirtualThread() { for (int i = 0; i < 625; i++) kept = new byte[64]; }

    static long allocated() { return THREADS.getThreadAllocatedBytes(Thread.currentThread().getId()); }

    static long bytesOf(Runnable method) {
        long before = allocated();
        method.run();
        return allocated() - before;
    }

    static void count(String name, long bytes) {
        COUNTED.computeIfAbsent(name, it -> new AtomicLong()).addAndGet(bytes);
    }

    static void measure(String name, Runnable method) { count(name, bytesOf(method)); }

    static void round(int round) {
        measure("tiny", Sizes::tiny);
        measure("pages", Sizes::pages);
        measure("buffers", Sizes::buffers);
        measure("middling", Sizes::middling);
        measure("afterMiddling", Sizes::afterMiddling);
        measure("large", Sizes::large);
        measure("afterLarge", Sizes::afterLarge);
        if (round % 4 == 0) measure("huge", Sizes::huge);
        for (int i = 0; i < 20; i++) {
            measure("mixedSmall", Sizes::mixedSmall);
            measure("mixedArray", Sizes::mixedArray);
        }
        measure("clones", Sizes::clones);
        measure("appends", Sizes::appends);
    }

    /** Large arrays come only in bursts. Small ones alone bias the JVM's samples too, if those are far apart. */
    static void calmRound(int round) {
        measure("tiny", Sizes::tiny);
        measure("pages", Sizes::pages);
        measure("smallBuffers", Sizes::smallBuffers);
        for (int i = 0; round % 100 == 99 && i < 100; i++) {
            measure("middling", Sizes::middling);
            measure("afterMiddling", Sizes::afterMiddling);
        }
    }

    static void shortThreads(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(() -> {
                measure("firstOfThread", Sizes::firstOfThread);
                measure("lastOfThread", Sizes::lastOfThread);
            });
            thread.start();
            thread.join();
        }
    }

    /** The JVM counts nothing for a virtual thread, so one call on this thread stands for each. */
    static void virtualThreads(int count) throws Exception {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        Object factory = Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
        count("onVirtualThread", bytesOf(Sizes::onVirtualThread) * (count + 1));
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(((ThreadFactory) factory).newThread(() -> { Thread.yield(); onVirtualThread(); }));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
    }

    static void rounds(int rounds, int depth, IntConsumer each) {
        if (depth > 0) rounds(rounds, depth - 1, each);
        else for (int round = 0; round < rounds; round++) each.accept(round);
    }

    /** The arguments are the rounds, and any of `sizes`, `calm`, `deep`, `threads` and `virtual`. */
    public static void main(String[] args) throws Exception {
        int rounds = Integer.parseInt(args[0]);
        List<String> parts = java.util.Arrays.asList(args);
        int depth = parts.contains("deep") ? 100 : 0;
        if (parts.contains("sizes")) rounds(rounds, depth, Sizes::round);
        if (parts.contains("calm")) rounds(rounds, depth, Sizes::calmRound);
        if (parts.contains("threads")) shortThreads(10 * rounds);
        if (parts.contains("virtual")) virtualThreads(20 * rounds);
        COUNTED.forEach((name, bytes) -> System.out.println(name + " " + bytes));
    }
}
