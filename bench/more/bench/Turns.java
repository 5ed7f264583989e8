package bench;

import java.util.Scanner;
import java.util.concurrent.FutureTask;

/** {@code bench.Turns CLASS platform|virtual}: answers each number in its input with the checksum of that many rounds of a workload. */
public final class Turns {
    public static void main(String[] args) throws Exception {
        Main.Workload workload = (Main.Workload) Class.forName("bench." + args[0]).getDeclaredConstructor().newInstance();
        FutureTask<Void> turns = new FutureTask<>(() -> answer(workload));
        if (args[1].equals("virtual")) {
            // This also compiles on JDK 17.
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, turns);
        } else {
            turns.run();
        }
        turns.get();
    }

    private static Void answer(Main.Workload workload) throws Exception {
        for (Scanner input = new Scanner(System.in); input.hasNextInt(); ) {
            long checksum = 0;
            for (int left = input.nextInt(); left > 0; left--) {
                checksum = checksum * 31 + workload.round();
            }
            System.out.println("checksum " + checksum);
        }
        return null;
    }
}
