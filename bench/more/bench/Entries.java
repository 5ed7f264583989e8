package bench;

import java.lang.management.ManagementFactory;
import java.util.stream.IntStream;

/** Prints the CPU time, in nanoseconds, of one call of a tiny method: on one thread, and on every core at once. */
public final class Entries {
    private static final int CALLS = 5_000_000;

    /** The scope, if the agent is told so. */
    static int unit(int value) {
        return value * 31 + 7;
    }

    static long timeOfACall() {
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        int value = IntStream.range(0, CALLS).map(Entries::unit).sum();
        return (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start + (value & 1)) / CALLS;
    }

    public static void main(String[] args) {
        timeOfACall();
        System.out.println(timeOfACall());
        int cores = Runtime.getRuntime().availableProcessors();
        System.out.println(IntStream.range(0, cores).parallel().mapToLong(core -> timeOfACall()).max().getAsLong());
    }
}
