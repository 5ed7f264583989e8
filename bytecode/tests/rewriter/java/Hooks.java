package judge;

/** The probe class of these tests. It keeps a depth as the agent does, and counts each hook's calls. */
public final class Hooks {
    public static long depth, entries, exits, catches, counts, idSum;
    /** Makes the next call of a hook fail, as it would at the end of the stack. */
    public static boolean overflowOnEnter, overflowOnExit;

    public static void count(int id) {
        counts++;
        idSum += id;
    }

    public static final long[] tallies = new long[1 << 16];

    public static void tally(int slot) {
        tallies[slot]++;
    }

    public static long enter(int id) {
        if (overflowOnEnter) {
            overflowOnEnter = false;
            throw new StackOverflowError();
        }
        entries++;
        idSum += id;
        return depth++;
    }

    public static void exit(long saved) {
        if (overflowOnExit) {
            overflowOnExit = false;
            throw new StackOverflowError();
        }
        exits++;
        depth = saved;
    }

    public static void calling(int id) {}

    public static void caught(long saved, int id) {
        catches++;
        depth = saved + 1;
    }
}
