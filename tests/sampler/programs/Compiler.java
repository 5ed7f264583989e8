package app;

import java.util.Random;

/** Fills the call tree with deep paths that never repeat, and then prints the CPU time of a call that is new. */
public class Compiler {
    static final Random RANDOM = new Random(1);

    static void left(int depth) { if (depth == 0) Busy.spin(20_000); else if (RANDOM.nextBoolean()) left(depth - 1); else right(depth - 1); }

    static void right(int depth) { if (depth == 0) Busy.spin(20_000); else if (RANDOM.nextBoolean()) left(depth - 1); else right(depth - 1); }

    static void emit() { Busy.split(); }

    public static void main(String[] args) {
        long start = Busy.cpu();
        while (Busy.cpu() < start + 4_000_000_000L) left(500);
        long parsed = Busy.cpu();
        while (Busy.cpu() < parsed + 500_000_000) emit();
        System.out.println("left " + (parsed - start) + "\nemit " + (Busy.cpu() - parsed));
    }
}
