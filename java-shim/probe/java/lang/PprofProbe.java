package java.lang;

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
    private static final long ID_MASK = (1 << 22) - 1;
    private static final int EXPECTED_SHIFT = 41;
    private static final long IN_SCOPE = 8;
    private static final long EDGES = 1 << 13;
    private static final long EDGE_MASK = (1 << 14) - 1;
    private static final long COUNTERS = EDGES + (1 << 18);
    private static final int TAG_MASK = (1 << 26) - 1;

    /** In a seam's number, as in {@code agent/src/seams/hook.rs}. */
    private static final int ALWAYS = 1;
    private static final int IF_NOTED = 2;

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

    @Hidden @ForceInline
    public static void count(int id) {
        if (NEVER) { int mark = NOT_IN_C1; }
        long counter = distance() + (ORIGIN + COUNTERS + id * 8L);
        U.putLong(null, counter, U.getLong(null, counter) + 1);
    }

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

    @Hidden @ForceInline
    public static void countEdge(int id) {
        if (NEVER) { int mark = NOT_IN_C1; }
        long block = distance() + ORIGIN;
        countEdge(block, caller(block, id), id);
    }

    /** The top is stored last, so that C2 knows the caller of an inlined method, and with it the edge's place. */
    @Hidden @ForceInline
    public static long enterEdge(int id) {
        if (NEVER) { int mark = NOT_IN_C1; }
        long block = distance() + ORIGIN;
        long caller = caller(block, id);
        countEdge(block, caller, id);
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

    @Hidden @ForceInline
    private static void countEdge(long block, long caller, int id) {
        long key = (caller & ID_MASK) + (((long) id << 32) + (id * 0x9E3779B1 >>> 18));
        long entry = block + EDGES + ((key & EDGE_MASK) << 4);
        if (U.getLong(null, entry) == key) {
            U.putLong(null, entry + 8, U.getLong(null, entry + 8) + 1);
        } else {
            countDisplacedEdge(entry, key);
        }
    }

    /** Looks through the rest of the entry's cache line. An edge that is often found there moves to its place. */
    @Hidden @DontInline
    private static void countDisplacedEdge(long entry, long key) {
        for (int way = 16; way < 64; way += 16) {
            long other = entry ^ way;
            if (U.getLong(null, other) == key) {
                long calls = U.getLong(null, other + 8) + 1;
                if ((calls & 0x3FF) == 0) {
                    break;
                }
                U.putLong(null, other + 8, calls);
                return;
            }
        }
        placeEdge(entry, key);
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
        placeEdge(0, 0);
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

    /** Null unless {@code Thread} itself has that field. */
    private static native Field stackSizeField();

    /** The slow way to the running thread's distance, for a thread whose start the agent did not see. */
    @Hidden
    static native long adopt();

    @Hidden
    private static native void placeEdge(long entry, long key);

    /** Lets the agent find out whether the JVM can bind its natives yet. */
    private static final class Ready {
        private static native void check();
    }
}
