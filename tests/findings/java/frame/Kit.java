package frame;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** A library with faults, each on the line that ends in the kind of its finding. */
public final class Kit {
    private int[] ids = new int[4_000];
    private byte[] text = new byte[0];
    private int size;

    public void register(int id) {
        if (position(id) < 0) {
            ids[size++] = id;
        }
    }

    private int position(int id) {
        for (int at = 0; at < size; at++) if (isAt(at, id)) return at; // Quadratic
        return -1;
    }

    private boolean isAt(int at, int id) {
        return ids[at] == id;
    }

    public void write(int bytes) {
        makeRoom(text.length + bytes);
    }

    private void makeRoom(int length) {
        text = Arrays.copyOf(text, length); // Copying
    }

    public static String spell(int number) {
        return new Numerals().words.get(number); // BuiltAnew
    }

    private static final class Numerals {
        final Map<Integer, String> words = new HashMap<>();

        Numerals() {
            for (int number = 0; number < 1_000; number++) words.put(number, Integer.toString(number));
        }
    }
}
