package app;

import java.util.*;

/** For each line, it keeps ten more megabytes and collects. */
public class Keeps {
    static final List<byte[]> KEPT = new ArrayList<>();

    static void keep() {
        for (int i = 0; i < 10; i++) KEPT.add(new byte[1_000_000]);
    }

    public static void main(String[] args) {
        System.out.println("ready");
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
            keep();
            System.gc();
            System.out.println("kept " + KEPT.size());
        }
    }
}
