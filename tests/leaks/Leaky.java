package app;

import java.util.*;

/**
 * One leak among much that only looks like one, all through the same helper. It goes by the clock, so a slow machine
 * changes no rate. With `closes`, it collects now and then, and lets go of the leak as it ends. With `once`, it
 * collects near the end. With `local`, it leaks nothing, and only `main` holds the cache that turns over.
 */
public class Leaky {
    static final int STEPS = 4000, SIZE = 3000;
    static final List<byte[]> LEAKED = new ArrayList<>(), FILLED = new ArrayList<>();
    static final byte[][] RANDOM = new byte[600][];
    static final Map<Object, byte[]> WEAK = new WeakHashMap<>();
    static Deque<byte[]> recent;
    static volatile Object sink;

    static byte[] make() { return new byte[SIZE]; }

    static void leak() { LEAKED.add(make()); }

    static void fill() { FILLED.add(make()); }

    static void turnOver(Deque<byte[]> cache) {
        cache.add(make());
        if (cache.size() > STEPS * 2 / 5) cache.remove();
    }

    static void replace(Random random) { RANDOM[random.nextInt(RANDOM.length)] = make(); }

    static void remember(Object[] keys, int step) { WEAK.put(keys[step % keys.length] = new Object(), make()); }

    static void discard() { for (int i = 0; i < 3; i++) sink = make(); }

    public static void main(String[] args) throws Exception {
        Deque<byte[]> cache = new ArrayDeque<>();
        if (!args[0].equals("local")) recent = cache;
        Object[] keys = new Object[500];
        Random random = new Random(1);
        // The start of the JVM is to be a small part of the run.
        long stepNanos = Math.max(1_000_000, (System.currentTimeMillis() - Long.getLong("launched")) * 2000), start = System.nanoTime();
        for (int step = 0; step < STEPS; step++) {
            while (System.nanoTime() - start < step * stepNanos) Thread.sleep(2);
            if (!args[0].equals("local")) leak();
            if (step < STEPS / 2) fill();
            turnOver(cache);
            replace(random);
            remember(keys, step);
            discard();
            if (args[0].equals("closes") && step % 500 == 499) System.gc();
            if (args[0].equals("once") && step == STEPS - 100) System.gc();
        }
        System.out.println(LEAKED.size() * SIZE * 60e9 / (System.nanoTime() - start));
        if (args[0].equals("closes")) LEAKED.clear();
    }
}
