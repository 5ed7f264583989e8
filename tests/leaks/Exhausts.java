package app;

import java.util.*;

/** Fills the heap from a local variable, which the error then frees. Prints the bytes so far. */
public class Exhausts {
    static final List<long[]> TABLES = new ArrayList<>();
    static volatile Object sink;

    static void hoard(List<int[]> hoard) { hoard.add(new int[1000]); }

    static void fill() {
        for (List<int[]> hoard = new ArrayList<>(); ; sink = new byte[20_000]) {
            hoard(hoard);
            if (hoard.size() % 100 == 0) System.out.println(hoard.size() * 4016);
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) TABLES.add(new long[1000]);
        try {
            fill();
        } finally {
            System.gc();
        }
    }
}
