package app;

import java.lang.management.*;
import java.util.*;

/** Runs pieces of work in turn, and prints the CPU time of each. */
final class Phases {
    interface Work { void repeat(int times) throws Throwable; }

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private final long nanos;
    private final List<String> wanted;

    /** Arguments: the milliseconds for each piece, and the names of those to run, unless all are. */
    Phases(String[] args) {
        nanos = Long.parseLong(args[0]) * 1_000_000;
        wanted = Arrays.asList(args).subList(1, args.length);
    }

    /** `name` is that of the one method that `work` calls. */
    void run(String name, Work work) throws Throwable {
        if (!wanted.isEmpty() && !wanted.contains(name)) return;
        warmUp(work);
        long start = cpu(), now = start;
        // Long batches make the clock's own time vanish.
        for (int times = 1; now - start < nanos; ) {
            long before = now;
            work.repeat(times);
            now = cpu();
            if (now - before < 1_000_000) times *= 2;
        }
        System.out.println(name + " " + (now - start));
    }

    /** Gets `work` compiled. Waiting for the JIT takes time in the kernel, where samples are few, so it is not measured. */
    private static void warmUp(Work work) throws Throwable {
        for (int i = 0; i < 1500; i++) work.repeat(1);
    }

    private static long cpu() { return THREADS.getCurrentThreadCpuTime(); }
}
