package app;

/** Allocates faster than a concurrent collector frees, after one thread has waited for a class. */
public class Stalls {
    static final Object[] KEPT = new Object[300_000];

    static class Slow {
        static { try { Thread.sleep(600); } catch (InterruptedException e) { } }
    }

    static void allocate() {
        for (int i = 0; i < KEPT.length; i++) KEPT[i] = new long[6];
    }

    static void initialise() { new Slow(); }

    public static void main(String[] args) throws Exception {
        Thread first = new Thread(Stalls::initialise), second = new Thread(Stalls::initialise);
        first.start();
        second.start();
        first.join();
        second.join();
        for (int i = 0; i < 40; i++) allocate();
    }
}
