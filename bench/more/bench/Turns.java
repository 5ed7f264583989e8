package bench;

import java.util.Scanner;

/** {@code bench.Turns CLASS}: answers each number in its input with the checksum of that many rounds of a workload. */
public final class Turns {
    public static void main(String[] args) throws Exception {
        Main.Workload workload = (Main.Workload) Class.forName("bench." + args[0]).getDeclaredConstructor().newInstance();
        for (Scanner input = new Scanner(System.in); input.hasNextInt(); ) {
            long checksum = 0;
            for (int left = input.nextInt(); left > 0; left--) {
                checksum = checksum * 31 + workload.round();
            }
            System.out.println("checksum " + checksum);
        }
    }
}
