package app;

/** Loads and stores of references while the collector runs, so that its barriers take their slow paths. */
public class Barriers {
    static final int SLOTS = 1 << 18, STEPS = 400;
    static Object[] slots = new Object[SLOTS], others = new Object[SLOTS];
    static int at;
    static long sink;

    static int next() { return at = at + STEPS & SLOTS / 2 - 1; }

    static void storeNew() { for (int i = next(), end = i + STEPS; i < end; i++) slots[i] = new long[4]; }
    static void storeOld() { for (int i = next(), end = i + STEPS; i < end; i++) others[i * 129 & SLOTS - 1] = slots[i]; }
    static void load() { for (int i = next(), end = i + STEPS; i < end; i++) if (slots[i] instanceof long[]) sink++; }
    static void copy() { System.arraycopy(slots, next(), others, at, STEPS); }

    public static void main(String[] args) throws Throwable {
        Thread collecting = new Thread(() -> {
            while (true) {
                System.gc();
                java.util.concurrent.locks.LockSupport.parkNanos(5_000_000);
            }
        });
        collecting.setDaemon(true);
        collecting.start();

        Phases phases = new Phases(args);
        phases.run("storeNew", n -> { while (n-- > 0) storeNew(); });
        phases.run("storeOld", n -> { while (n-- > 0) storeOld(); });
        phases.run("load", n -> { while (n-- > 0) load(); });
        phases.run("copy", n -> { while (n-- > 0) copy(); });
    }
}
