/** Lets a program count its own lines. The test puts each line's number in place of the word that it passes. */
public class Tally {
    private static final int[] HITS = new int[100000];
    private static long state = 1;

    public static int hit(int line) {
        return ++HITS[line];
    }

    /** Counts the line, and is true once in so many times. */
    public static boolean chance(int line, int times) {
        hit(line);
        return roll(times) == 0;
    }

    public static int roll(int sides) {
        return (int) (((state = state * 25214903917L + 11) >>> 33) % sides);
    }

    public static void print() {
        for (int line = 0; line < HITS.length; line++) {
            if (HITS[line] > 0) System.out.println(line + " " + HITS[line]);
        }
    }
}
