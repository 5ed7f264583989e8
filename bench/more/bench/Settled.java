package bench;

import java.util.Arrays;

/** {@code bench.Settled CLASS SECONDS}: repeats a workload, and prints its median nanoseconds a round in the last third. */
public final class Settled {
    public static void main(String[] args) throws Exception {
        Main.Workload workload = (Main.Workload) Class.forName("bench." + args[0]).getDeclaredConstructor().newInstance();
        long length = Long.parseLong(args[1]) * 1_000_000_000;
        long[] rounds = new long[100_000];
        int kept = 0;
        for (long begin = System.nanoTime(), start = begin; start - begin < length || kept == 0; start = System.nanoTime()) {
            workload.round();
            if (start - begin > length * 2 / 3) {
                rounds[kept++] = System.nanoTime() - start;
            }
        }
        Arrays.sort(rounds, 0, kept);
        System.out.println(rounds[kept / 2]);
    }
}
