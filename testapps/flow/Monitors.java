// HotSpot compiles a method only if it can pair each monitorenter with a monitorexit on every path.
package app;

import support.Work;

public class Monitors {
    static final Object OUTER = new Object(), INNER = new Object();
    static final RuntimeException FAILURE = new IllegalStateException();
    static long total;

    // expect method 60000
    // compiled method
    static synchronized void method(int n) {
        block(n);
    }

    // expect block 60000
    // compiled block
    static void block(int n) {
        synchronized (OUTER) {
            if (n % 2 == 0) return;
            total += Integer.bitCount(n);
        }
    }

    // expect nested 60000
    // compiled nested
    static int nested(int n) {
        synchronized (OUTER) {
            try {
                synchronized (INNER) {
                    if (n % 100 == 0) throw FAILURE;
                    return Integer.signum(n);
                }
            } catch (IllegalStateException e) {
                return 0;
            } finally {
                total++;
            }
        }
    }

    static void contend() {
        for (int i = 0; i < 30_000; i++) method(i + nested(i));
    }

    public static void main(String[] args) throws Exception {
        Work.runAll(new Thread(Monitors::contend), new Thread(Monitors::contend));
        System.out.println(total);
    }
}
