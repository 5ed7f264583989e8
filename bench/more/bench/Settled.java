package bench;

/**
 * {@code bench.Settled CLASS SECONDS}: repeats a workload, and prints the nanoseconds of CPU time that the whole
 * process used for a round in the last third.
 */
public final class Settled {
    public static void main(String[] args) throws Exception {
        Main.Workload workload = (Main.Workload) Class.forName("bench." + args[0]).getDeclaredConstructor().newInstance();
        long third = Long.parseLong(args[1]) * 1_000_000_000 / 3;
        repeat(workload, 2 * third);
        long before = cpuNanos();
        long rounds = repeat(workload, third);
        System.out.println((cpuNanos() - before) / rounds);
    }

    private static long repeat(Main.Workload workload, long nanos) throws Exception {
        long rounds = 0;
        for (long start = System.nanoTime(); System.nanoTime() - start < nanos; rounds++) {
            workload.round();
        }
        return rounds;
    }

    private static long cpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }
}
