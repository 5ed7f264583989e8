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
 */
public abstract class PprofProbe {
    private static final int ID_BITS = 22;
    private static final long ID_MASK = (1 << ID_BITS) - 1;
    private static final int EXPECTED_SHIFT = 41;
    private static final long IN_SCOPE = 8;
    private static final long WORDS = 1 << 13;
    private static final int MOVED_COUNTERS = 1 << 15;
    private static final int TAG_MASK = (1 << 26) - 1;

    /** In a seam's number, as in {@code agent/src/seams/hook.rs}. */
    private static final int ALWAYS = 1;
    private static final int IF_NOTED = 2;

    /** An entry of {@link #MOVES}, as in {@code agent/src/probe/moves.rs}. */
    private static final int INDEX_BITS = 16;
    private static final int TAG_BITS = 9;
    private static final int UNDECIDED = 1 << TAG_BITS - 1;
    private static final int STAYS = UNDECIDED + 1;

    /** An entry of {@link #edges} is a callee, a caller, and in these low bits the word that counts their edge. */
    private static final int WORD_BITS = 64 - 2 * ID_BITS;
    /** An edge that is not at its home in the table is at one of the next so many indexes, by exclusive or. */
    private static final int WAYS = 4;

    private static final Unsafe U = Unsafe.getUnsafe();
    /** Makes any stack size that a program can use a distance so short that it stays in the origin's mapping. */
    static final int SHIFT = 15;
    /** A thread's {@code stackSize} holds the distance from here to its block, shifted left. */
    private static final long ORIGIN = origin();
    /** Blocks are aligned, so every such distance ends in these bits. */
    private static final int TAG = (int) -ORIGIN & TAG_MASK;
    /** The address of the number of tasks that have a scope noted against them. */
    private static final long NOTES = notes();
    /** Null on an old JDK, where {@code Unsafe} reads the field, and on an unknown one, where nothing does. */
    private static final PprofProbe READER = reader();
    private static final long STACK_SIZE = READER == null ? offset(stackSizeField()) : 0;
    private static final boolean IN_HOLDER = READER != null && hasHolder();
    private static final boolean IN_THREAD = READER != null && !IN_HOLDER;
    /**
     * Positive while each thread gets its distance before it runs a probe, so that the tag need not be tested. It is
     * never 0, so the JIT takes it for a constant.
     */
    @Stable
    private static int trust = READER != null && trusted() ? 1 : -1;

    /** Where counters have moved to, or null if none ever do. No entry is 0, so the JIT takes each for a constant. */
    @Stable
    private static final int[] MOVES = hasMoves() ? undecided() : null;
    /** A cache that all threads share, without locks. An entry stays true for ever, so any that is found will do. */
    @Stable
    private static long[] edges = new long[WAYS];
    private static int random;
    /** An element is a constant just where its index is one. */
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

    abstract long inThread();

    abstract long inHolder();

    private static long offset(Field field) {
        return field == null ? 0 : U.objectFieldOffset(field);
    }

    /** The distance to the running platform thread's block. */
    @Hidden @ForceInline
    private static long distance() {
        long distance = IN_HOLDER ? READER.inHolder()
                : IN_THREAD ? READER.inThread()
                : STACK_SIZE != 0 ? U.getLong(Thread.currentThread(), STACK_SIZE) >> SHIFT
                : 0;
        return trust > 0 || ((int) distance & TAG_MASK) == TAG ? distance : adopt();
    }

    private static int[] undecided() {
        int[] entries = new int[1 << INDEX_BITS];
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

    /** Whether this is code in which C2 knows the value, as it does a probe's argument once the probe is inlined. */
    @Hidden @ForceInline
    private static boolean isConstant(int value) {
        return MOVES != null && PprofJit.isConstant(PAIR[value & 1]);
    }

    /** Inlined by C2, all of this but the increment folds away. */
    @Hidden @ForceInline
    public static void count(int slot) {
        if (NEVER) { int mark = NOT_IN_C1; }
        int entry = MOVES == null ? STAYS : MOVES[(char) slot];
        int word = (entry & (1 << TAG_BITS) - 1) == slot >>> INDEX_BITS ? entry >>> TAG_BITS : MOVED_COUNTERS + slot;
        long counter = distance() + (ORIGIN + WORDS + word * 8L);
        long count = U.getLong(null, counter);
        if (entry == UNDECIDED && !isConstant(slot) && count == 0) {
            MOVES[(char) slot] = started(slot);
        }
        U.putLong(null, counter, count + 1);
    }

    @Hidden
    private static native int started(int slot);

    @Hidden @ForceInline
    public static void exit(long caller) {
        if (NEVER) { int mark = NOT_IN_C1; }
        U.putLong(null, distance() + ORIGIN, caller);
    }

    /** Puts the method back on top, whatever the exception left there. */
    @Hidden @ForceInline
    public static void caught(long caller, int id) {
        if (NEVER) { int mark = NOT_IN_C1; }
        U.putLong(null, distance() + ORIGIN, id);
    }

    /**
     * The method is on top already. Saying so before a call lets C2 know the caller of what it inlines there, so that
     * the edge's counter is a constant, like that of a call site.
     */
    @Hidden @ForceInline
    public static void calling(int id) {
        if (NEVER) { int mark = NOT_IN_C1; }
        U.putLong(null, distance() + ORIGIN, id);
    }

    @Hidden @ForceInline
    public static void countEdge(int id) {
        if (NEVER) { int mark = NOT_IN_C1; }
        countEdgeTo(distance() + ORIGIN, id);
    }

    @Hidden @ForceInline
    public static long enterEdge(int id) {
        if (NEVER) { int mark = NOT_IN_C1; }
        long block = distance() + ORIGIN;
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
        long block = distance() + ORIGIN;
        long caller = caller(block, number);
        U.putLong(null, block, number & ID_MASK);
        return caller;
    }

    /** Marks the top, since no probe would see an exception from {@code super()}. */
    @Hidden @ForceInline
    public static void beforeSuper(int expected) {
        if (NEVER) { int mark = NOT_IN_C1; }
        long block = distance() + ORIGIN;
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
        if (isConstant((int) top)) {
            top = caller(block, id);
            long caller = top & ID_MASK;
            int home = home(edges, caller, id);
            if (!countAt(block, edges[home] - key(caller, id), id)
                    && !countAt(block, edges[home + 1 - (home & 1) * 2] - key(caller, id), id)) {
                countDisplacedEdge(block, caller, id);
            }
            return top;
        }
        long[] table = edges;
        boolean isCounted = top >>> ID_BITS == 0 && countAt(block, table[home(table, top, id)] - key(top, id), id);
        return isCounted ? top : countEdgeSlowly(block, id);
    }

    @Hidden @ForceInline
    private static int home(long[] table, long caller, int id) {
        return (int) caller + (int) (id * 0x9E3779B1L >>> 14 & ID_MASK) & table.length - 1;
    }

    @Hidden @ForceInline
    private static long key(long caller, int id) {
        return (caller << WORD_BITS) + ((long) id << WORD_BITS + ID_BITS);
    }

    /** False if that is no word, since the entry was another edge's, or if the agent may want to move the counter. */
    @Hidden @ForceInline
    private static boolean countAt(long block, long word, int id) {
        if (word >>> WORD_BITS != 0) {
            return false;
        }
        long counter = block + WORDS + word * 8;
        long count = U.getLong(null, counter);
        if (MOVES != null && !isConstant(id) && count == 0 && word >= MOVED_COUNTERS) {
            return false;
        }
        U.putLong(null, counter, count + 1);
        return true;
    }

    @Hidden @DontInline
    private static long countEdgeSlowly(long block, int id) {
        long top = caller(block, id);
        countDisplacedEdge(block, top & ID_MASK, id);
        return top;
    }

    /** An edge comes to its home when it is new, and now and then while it is found elsewhere. */
    @Hidden @DontInline
    private static void countDisplacedEdge(long block, long caller, int id) {
        long[] table = edges;
        long key = key(caller, id);
        int home = home(table, caller, id);
        int vacated = -1;
        for (int way = 0; way < WAYS; way++) {
            long entry = table[home ^ way];
            if (countAt(block, entry - key, id)) {
                if (way != 0 && (U.getLong(null, block + WORDS + (entry - key) * 8) & 0xFFF) == 0) {
                    table[home ^ way] = table[home];
                    table[home] = entry;
                }
                return;
            }
            if (entry == 0 || entry - key >>> WORD_BITS == 0) {
                vacated = home ^ way;
                break;
            }
        }
        long word = wordOfEdge((int) caller, id);
        if (word >>> WORD_BITS == 0) {
            table[vacated >= 0 ? vacated : home ^ anyOtherWay()] = table[home];
            table[home] = key + word;
        }
        if (word >= 0) {
            U.putLong(null, block + WORDS + word * 8, U.getLong(null, block + WORDS + word * 8) + 1);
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
                || U.getLong(null, distance() + (ORIGIN + IN_SCOPE)) != 0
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
        int unused = trust;
    }

    /** Serves a request of the Java API. Request and reply are JSON. */
    public static native String control(String request);

    private static native void followThreadNames();

    /** Binds the natives now, since binding one runs Java code, which later may be probed. */
    private static void link() {
        followThreadNames();
        adopt();
        isConstant(0);
        started(0);
        wordOfEdge(0, 0);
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
        trust = -1;
    }

    private static native long origin();

    private static native long notes();

    private static native boolean trusted();

    private static native PprofProbe reader();

    private static native boolean hasHolder();

    private static native boolean hasMoves();

    /** Null unless {@code Thread} itself has that field. */
    private static native Field stackSizeField();

    /** The slow way to the running thread's distance, for a thread whose start the agent did not see. */
    @Hidden
    static native long adopt();

    /** Negative if the edge can get no counter. */
    @Hidden
    private static native long wordOfEdge(int caller, int callee);

    /** Lets the agent find out whether the JVM can bind its natives yet. */
    private static final class Ready {
        private static native void check();
    }
}
