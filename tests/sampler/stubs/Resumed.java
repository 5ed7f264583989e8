package app;

import java.util.concurrent.locks.LockSupport;

/** Virtual threads that compute just after they resume, while most of their frames are still on the heap. */
public class Resumed {
    static long sink;

    static void compute() { for (int i = 0; i < 300_000; i++) sink = sink * 31 + i ^ sink >> 3; }

    /** It has more arguments than there are registers for them, so its frames pass some on the stack. */
    static void descend(int depth, long a, long b, long c, long d, long e, long f, long g, long h) {
        if (depth % 8 == 0) {
            LockSupport.parkNanos(50_000);
            if (depth == 0) compute();
        }
        if (depth > 0) descend(depth - 1, b, c, d, e, f, g, h, a);
        sink += a + h;
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1000; i++) Thread.startVirtualThread(() -> descend(40, 1, 2, 3, 4, 5, 6, 7, 8)).join();
    }
}
