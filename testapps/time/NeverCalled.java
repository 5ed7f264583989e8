// C1 inlines methods on branches that are never taken, and its tables give them the ends of their neighbours' slow paths.
// jvm -XX:TieredStopAtLevel=1 -XX:+UseG1GC
// agent interval=200us
// unjudged since it runs for a fixed time
package app;

public class NeverCalled {
    NeverCalled other = this;
    Object held;
    int total;

    boolean unused() {
        return other.held == null;
    }

    // expect store 1..
    void store(Object value, int n) {
        for (int i = 0; i < 2; i++) {
            if (n >= 0) {
                held = value;
                continue;
            }
            if (unused()) total++;
        }
    }

    // expect allocate 1..
    void allocate(int n) {
        if (n >= 0) {
            held = new Object();
            return;
        }
        if (unused()) total++;
    }

    public static void main(String[] args) {
        NeverCalled old = new NeverCalled();
        System.gc();
        for (long end = System.nanoTime() + 150_000_000; System.nanoTime() < end; ) {
            Object young = new Object();
            for (int i = 0; i < 1000; i++) {
                old.store(young, i);
                old.allocate(i);
            }
        }
        System.out.println("done");
    }
}
