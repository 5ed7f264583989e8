package store;

import frame.Server;
import frame.TinyStatement;
import java.util.ArrayList;
import java.util.List;

/** Has four faults, each on the line that ends in the kind of its finding. Its start-up outweighs each of them. */
public final class Faulty {
    private static final TinyStatement STATEMENT = new TinyStatement();
    private static final Ledger LEDGER = new Ledger();
    /** With boxes made in the loop, C2's own tables give most of the search to the line that boxes. */
    private static final Integer[] KEYS = new Integer[3_000];
    private static int bookings;
    static volatile double sink;

    static final class Ledger {}

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < KEYS.length; i++) {
            KEYS[i] = i;
        }
        Runnable[] handlers = {Faulty::orders, Faulty::distinct, Faulty::numbers, Faulty::book, Faulty::book, Faulty::book};
        Server.start(() -> Server.repeat(Faulty::seed, 700), handlers, 400);
    }

    static void seed() {
        for (int i = 0; i < 10_000; i++) {
            sink += Math.pow(i, 0.3);
        }
    }

    static void orders() {
        for (int order = 0; order < 40; order++) {
            STATEMENT.executeQuery(); // RepeatedIo
        }
    }

    static void distinct() {
        List<Integer> seen = new ArrayList<>();
        for (Integer key : KEYS) {
            if (!seen.contains(key)) { // HotSpot
                seen.add(key);
            }
        }
    }

    static void numbers() {
        for (int i = 0; i < 500; i++) {
            try {
                sink += Integer.parseInt("none"); // Exceptions
            } catch (NumberFormatException notNumber) {
                sink--;
            }
        }
    }

    static void book() {
        synchronized (LEDGER) { // Lock
            try {
                Thread.sleep(20);
            } catch (InterruptedException unexpected) {
                throw new IllegalStateException(unexpected);
            }
            if (++bookings >= 40) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
