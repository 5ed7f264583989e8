package java.lang;

import java.lang.invoke.PprofJit;
import java.lang.reflect.Field;
import stub.DontInline;
import stub.ForceInline;
import stub.Hidden;
import stub.Stable;
import stub.Unsafe;

/**
 * What probed methods and the Java API call. Not an API itself.
 *
 * <p>The agent defines this class in the boot loader, after renaming the {@code stub} classes to what the
 * running JDK calls them. It calls no Java method that could itself be probed. The layout of a thread's block
 * is described in {@code agent/src/probe/block.rs}.
 *
 * <p>C2 stops inlining the program's methods once it has made 18,000 nodes, and each call that it inlines makes about
 * 35, even if all of it folds away. So the usual way through a probe has few helpers.
 *
 * <p>It also adds up the traps that each inlined method has ever hit. At 100 it compiles the branches that never ran,
 * and at about 200 it stops mending wrong guesses, so that the program is deoptimised at every call. So a test that
 * seldom holds, which would become a trap, belongs in a helper that is never inlined.
 */
public class PprofProbe {
    private static final int ID_BITS = 22;
    private static final long ID_MASK = (1 << ID_BITS) - 1;
    private static final int EXPECTED_SHIFT = 41;
    private static final long IN_SCOPE = 8;
    private static final long WORDS = 1 << 13;
    private static final int MOVED_COUNTERS = 1 << 15;
    static final int TAG_MASK = (1 << 26) - 1;

    /** In a seam's number, as in {@code agent/src/seams/hook.rs}. */
    private static final int ALWAYS = 1;
    private static final int IF_NOTED = 2;

    /** An entry of {@link #MOVES}, as in {@code agent/src/probe/moves.rs}. */
    private static final int MOVES_MASK = (1 << 16) - 1;
    private static final int UNDECIDED = -1;
    private static final int STAYS = -2;
    /** The agent hears of a counter at 0 and at this count, which is well before C2 compiles its code. */
    private static final long BUSY = 1 << 10;

    /** An entry of {@link #edges} is a callee, a caller, and in these low bits the word that counts their edge. */
    private static final int WORD_BITS = 64 - 2 * ID_BITS;
    /** An edge that is not at its home in the table is at one of the next so many indexes, by exclusive or. */
    private static final int WAYS = 4;
    private static final long SPREAD = 0x9E3779B1L;

    private static final Unsafe U = Unsafe.getUnsafe();
    /** Makes any stack size that a program can use a distance so short that it stays in the origin's mapping. */
    static final int SHIFT = 15;
    /** A thread's {@code stackSize} holds the distance from here to its block, shifted left. */
    private static final long ORIGIN = origin();
    /** Blocks are aligned, so every such distance ends in these bits. */
    static final int TAG = (int) -ORIGIN & TAG_MASK;
    /** The address of the number of tasks that have a scope noted against them. */
    private static final long NOTES = notes();
    /** Null on an old JDK, where {@code Unsafe} reads the field, and on an unknown one, where nothing does. */
    private static final PprofProbe READER = reader(false);
    private static final long STACK_SIZE = READER == null ? offset(stackSizeField()) : 0;
    private static final PprofProbe CHECKED = new PprofProbe();
    /** Null on a JDK without virtual threads. */
    private static final PprofProbe BY_CARRIER = reader(true);
    /** The reader alone, while each thread gets its distance before it runs a probe. */
    @Stable
    private static PprofProbe finder = READER != null && trusted() ? READER : CHECKED;

    private static final boolean HAS_MOVES = hasMoves();
    /** Where counters have moved to. No entry is 0, so the JIT takes each for a constant. */
    @Stable
    private static final int[] MOVES = HAS_MOVES ? undecided() : new int[] {STAYS};
    /** A cache that all threads share, without locks. An entry stays true for ever, so any that is found will do. */
    @Stable
    private static long[] edges = new long[WAYS];
    private static int random;
    /** An element is a constant just where its index is one, as a probe's argument is once C2 has inlined the probe. */
    @Stable
    private static final Object[] PAIR = {"even", "odd"};

    /**
     * The agent turns each store of this into a {@code jsr}, which stops C1 from inlining the method but not C2.
     * Inlined by C1, a probe would also update several profile counters that all threads share; called, it is
     * soon C2's code.
     */
    private static final int NOT_IN_C1 = 0x7A53;
    private static final boolean NEVER = TAG == 0;

    PprofProbe() {}

    private static long offset(Field field) {
        return field == null ? 0 : U.objectFieldOffset(field);
    }

    /** The distance to the running platform thread's block. */
    @Hidden @ForceInline
    long distance() {
        long distance = READER != null ? READER.distance()
                : STACK_SIZE != 0 ? U.getLong(Thread.currentThread(), STACK_SIZE) >> SHIFT
                : 0;
        return ((int) distance & TAG_MASK) == TAG ? distance : adopt();
    }

    /** Code that is compiled from now on does without the test for a holder, which costs more than the carrier does. */
    @Hidden @DontInline
    static long withoutHolder(boolean isVirtual) {
        if (isVirtual && finder != BY_CARRIER) {
            finder = BY_CARRIER;
        }
        return BY_CARRIER.distance();
    }

    private static int[] undecided() {
        int[] entries = new int[MOVES_MASK + 1];
        entries[0] = UNDECIDED;
        for (int filled = 1; filled < entries.length; filled *= 2) {
            System.arraycopy(entries, 0, entries, filled, filled);
        }
        return entries;
    }

    private static void makeEdges(int entries) {
        if (edges.length < entries) {
            edges = new long[entries];
        }
    }

    /** Inlined by C2, all of this but the increment folds away. */
    @Hidden @ForceInline
    public static void count(int slot) {
        if (NEVER) { int mark = NOT_IN_C1; }
        long words = finder.distance() + (ORIGIN + WORDS);
        int word = MOVES[slot & MOVES.length - 1] - (slot & ~MOVES_MASK);
        if (word >>> 16 != 0) {
            word = MOVED_COUNTERS + slot;
            if (HAS_MOVES && !PprofJit.isConstant(PAIR[slot & 1])) {
                considerMove(slot, U.getLong(null, words + word * 8L));
            }
        }
        long counter = words + word * 8L;
        U.putLong(null, counter, U.getLong(null, counter) + 1);
    }

    @Hidden @DontInline
    private static void considerMove(int slot, long count) {
        if (isNewOrBusy(count) && MOVES[slot & MOVES_MASK] == UNDECIDED) {
            MOVES[slot & MOVES_MASK] = moveEntry(slot, count == BUSY);
        }
    }

    @Hidden @ForceInline
    private static boolean isNewOrBusy(long count) {
        return (count & ~BUSY) == 0;
    }

    @Hidden
    private static native int moveEntry(int slot, boolean isBusy);

    @Hidden @ForceInline
    public static void exit(long caller) {
        if (NEVER) { int mark = NOT_IN_C1; }
        U.putLong(null, finder.distance() + ORIGIN, caller);
    }

    /** Puts the method back on top, whatever the exception left there. */
    @Hidden @ForceInline
    public static void caught(long caller, int id) {
        if (NEVER) { int mark = NOT_IN_C1; }
        U.putLong(null, finder.distance() + ORIGIN, id);
    }

    /**
     * The method is on top already. Saying so before a call lets C2 know the caller of what it inlines there, so that
     * the edge's counter is a constant, like that of a call site.
     */
    @Hidden @ForceInline
    public static void calling(int id) {
        if (NEVER) { int mark = NOT_IN_C1; }
        U.putLong(null, finder.distance() + ORIGIN, id);
    }

    @Hidden @ForceInline
    public static void countEdge(int id) {
        if (NEVER) { int mark = NOT_IN_C1; }
        countEdgeTo(finder.distance() + ORIGIN, id);
    }

    @Hidden @ForceInline
    public static long enterEdge(int id) {
        if (NEVER) { int mark = NOT_IN_C1; }
        long block = finder.distance() + ORIGIN;
        long caller = countEdgeTo(block, id);
        U.putLong(null, block, id);
        return caller;
    }

    /** Kotlin also enters a {@code suspend} function to resume it, which is no call. The number then has a sign. */
    @Hidden @ForceInline
    public static long enterOrResume(int number) {
        if (number >= 0) {
            return enterEdge(number);
        }
        long block = finder.distance() + ORIGIN;
        long caller = caller(block, number);
        U.putLong(null, block, number & ID_MASK);
        return caller;
    }

    /** Marks the top, since no probe would see an exception from {@code super()}. */
    @Hidden @ForceInline
    public static void beforeSuper(int expected) {
        if (NEVER) { int mark = NOT_IN_C1; }
        long block = finder.distance() + ORIGIN;
        long top = U.getLong(null, block);
        if (top >= 0) {
            U.putLong(null, block, top | Long.MIN_VALUE | (long) expected << EXPECTED_SHIFT);
        }
    }

    /** The top, for a method that is being entered. A marked one is believed once, by the constructor that it names. */
    @Hidden @ForceInline
    private static long caller(long block, int id) {
        long top = U.getLong(null, block);
        if (top >= 0) {
            return top;
        }
        if ((top >>> EXPECTED_SHIFT & ID_MASK) != id) {
            return settleTop();
        }
        top &= ~(ID_MASK << EXPECTED_SHIFT);
        U.putLong(null, block, top);
        return top;
    }

    @Hidden
    private static native long settleTop();

    /**
     * Returns the caller's top. JDK 17 folds neither an exclusive or nor a product that overflows, so there are none
     * on the way to a constant.
     */
    @Hidden @ForceInline
    private static long countEdgeTo(long block, int id) {
        long top = U.getLong(null, block);
        long[] table = edges;
        // What home() and key() do.
        long word = table[(int) top + (int) (id * SPREAD >>> 14 & ID_MASK) & table.length - 1]
                - ((top << WORD_BITS) + ((long) id << WORD_BITS + ID_BITS));
        if ((word >>> WORD_BITS | top >>> ID_BITS) != 0) {
            return HAS_MOVES && PprofJit.isConstant(PAIR[(int) top & 1])
                    ? countKnownEdge(block, id) : countEdgeSlowly(block, id);
        }
        if (HAS_MOVES && !PprofJit.isConstant(PAIR[id & 1]) && word >= MOVED_COUNTERS) {
            countUnmovedEdge(block, top, id, word);
        } else {
            long counter = block + WORDS + word * 8;
            U.putLong(null, counter, U.getLong(null, counter) + 1);
        }
        return top;
    }

    @Hidden @DontInline
    private static void countUnmovedEdge(long block, long caller, int id, long word) {
        long count = U.getLong(null, block + WORDS + word * 8);
        if (isNewOrBusy(count)) {
            placeEdge(block, caller, id, home(caller, id), count == BUSY);
        } else {
            add(block, word);
        }
    }

    @Hidden @ForceInline
    private static int home(long caller, int id) {
        return (int) caller + (int) (id * SPREAD >>> 14 & ID_MASK) & edges.length - 1;
    }

    @Hidden @ForceInline
    private static long key(long caller, int id) {
        return (caller << WORD_BITS) + ((long) id << WORD_BITS + ID_BITS);
    }

    /** Where C2 knows the top, this folds too if that is marked, or if the edge is next to its home. */
    @Hidden @ForceInline
    private static long countKnownEdge(long block, int id) {
        long top = caller(block, id);
        long key = key(top & ID_MASK, id);
        int pair = home(top & ID_MASK, id) & ~1;
        long word = edges[pair] - key;
        word = word >>> WORD_BITS == 0 ? word : edges[pair + 1] - key;
        if (word >>> WORD_BITS == 0) {
            add(block, word);
        } else {
            countDisplacedEdge(block, top & ID_MASK, id);
        }
        return top;
    }

    @Hidden @DontInline
    private static long countEdgeSlowly(long block, int id) {
        long top = caller(block, id);
        countDisplacedEdge(block, top & ID_MASK, id);
        return top;
    }

    /** Returns the new count. */
    @Hidden @ForceInline
    private static long add(long block, long word) {
        long count = U.getLong(null, block + WORDS + word * 8) + 1;
        U.putLong(null, block + WORDS + word * 8, count);
        return count;
    }

    /** An edge that is busy elsewhere comes home now and then. */
    @Hidden @DontInline
    private static void countDisplacedEdge(long block, long caller, int id) {
        long key = key(caller, id);
        int home = home(caller, id);
        for (int way = 0; way < WAYS; way++) {
            long entry = edges[home ^ way];
            if (entry == 0) {
                placeEdge(block, caller, id, home ^ way, false);
                return;
            } else if (entry - key >>> WORD_BITS == 0) {
                if (add(block, entry - key) % (4 * BUSY) == 0 && way != 0) {
                    edges[home ^ way] = edges[home];
                    edges[home] = entry;
                }
                return;
            }
        }
        placeEdge(block, caller, id, home ^ anyOtherWay(), false);
    }

    /** Counts a call where the agent says, and puts the edge at its home. What was there goes to {@code spare}. */
    @Hidden @DontInline
    private static void placeEdge(long block, long caller, int id, int spare, boolean isBusy) {
        long word = wordOfEdge((int) caller, id, isBusy);
        if (word >>> WORD_BITS == 0) {
            edges[spare] = edges[home(caller, id)];
            edges[home(caller, id)] = key(caller, id) + word;
        }
        if (word >= 0) {
            add(block, word);
        }
    }

    /** By any fixed rule, two busy edges could evict each other for ever. */
    @Hidden
    private static int anyOtherWay() {
        random = random * 1664525 + 1013904223;
        return 1 + (random >>> 16) % (WAYS - 1);
    }

    /** Exact mode does all its work in one native call, which the clock read needs anyway. */
    @Hidden
    public static native long enterTimed(int id);

    @Hidden
    public static native void exitTimed(long caller);

    @Hidden
    public static native void caughtTimed(long caller, int id);

    /** An empty method as exact mode probes it, called {@code calls} times, to measure what the probes cost. */
    private static void calibrate(int calls) {
        long caller = enterTimed(0);
        for (int i = 0; i < calls; i++) {
            exitTimed(enterTimed(1));
        }
        exitTimed(caller);
    }

    @Hidden
    public static native long enterRoot(int id);

    @Hidden
    public static native long enterRootConstructor(int id);

    @Hidden
    public static native void rootInitialised(long caller, int id);

    @Hidden
    public static native void caughtRoot(long caller, int id);

    @Hidden
    public static native void exitRoot(long caller);

    /** These three pairs surround a method's other probes. An entry that changes nothing returns 0. */
    @Hidden
    public static native long enterScope(int scope);

    @Hidden
    public static native void exitScope(long token);

    @Hidden
    public static native long enterApiCount(int match);

    @Hidden
    public static native void exitApiCount(long token);

    /** A {@code catch} must not close a scope that the method itself has opened. */
    @Hidden @ForceInline
    public static void caughtNothing(long token, int number) {}

    /** Surrounds a method where a request, a test, a task or a statement begins. Mostly it is just this test. */
    @Hidden @ForceInline
    public static long enterSeam(Object self, Object first, Object second, int seam) {
        boolean matters = (seam & ALWAYS) != 0
                || U.getLong(null, finder.distance() + (ORIGIN + IN_SCOPE)) != 0
                || (seam & IF_NOTED) != 0 && U.getLong(null, NOTES) != 0;
        return matters ? seamEntered(self, first, second, seam) : 0;
    }

    @Hidden @ForceInline
    public static void exitSeam(Object outcome, Object self, Object first, Object second, int seam, long token) {
        if (token != 0) {
            seamExited(outcome, self, first, second, seam, token);
        }
    }

    @Hidden
    private static native long seamEntered(Object self, Object first, Object second, int seam);

    @Hidden
    private static native void seamExited(Object outcome, Object self, Object first, Object second, int seam, long token);

    /** For the Java API's {@code Scope} and {@code Count}. */
    public static native long openScope(String name);

    public static native String startWatch(String pattern);

    public static native String endWatch(long token, boolean mayWait);

    /** Throws a {@code StackOverflowError} unless there is room for a request of the Java API. */
    public static native void requireStack();

    /** The agent calls this to learn whether the stack has room. JDK 8 would not call an empty method. */
    @Hidden
    private static void touchStack() {
        int unused = random;
    }

    /** Serves a request of the Java API. Request and reply are JSON. */
    public static native String control(String request);

    private static native void followThreadNames();

    /** Binds the natives now, since binding one runs Java code, which later may be probed. */
    private static void link() {
        followThreadNames();
        adopt();
        if (HAS_MOVES) {
            PprofJit.isConstant(null);
        }
        moveEntry(0, false);
        wordOfEdge(0, 0, false);
        settleTop();
        long caller = enterTimed(0);
        caughtTimed(caller, 0);
        exitTimed(caller);
        caller = enterRoot(0);
        caughtRoot(caller, 0);
        rootInitialised(enterRootConstructor(0), 0);
        exitRoot(caller);
        exitScope(enterScope(0));
        exitApiCount(enterApiCount(0));
        seamExited(null, null, null, null, 0, seamEntered(null, null, null, 0));
    }

    private static void distrust() {
        finder = BY_CARRIER != null ? BY_CARRIER : CHECKED;
    }

    private static native long origin();

    private static native long notes();

    private static native boolean trusted();

    private static native PprofProbe reader(boolean byCarrier);

    private static native boolean hasMoves();

    /** Null unless {@code Thread} itself has that field. */
    private static native Field stackSizeField();

    /** The slow way to the running thread's distance, for a thread whose start the agent did not see. */
    @Hidden
    static native long adopt();

    /** Negative if the edge can get no counter. */
    @Hidden
    private static native long wordOfEdge(int caller, int callee, boolean isBusy);

    /** Lets the agent find out whether the JVM can bind its natives yet. */
    private static final class Ready {
        private static native void check();
    }
}
