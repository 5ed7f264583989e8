import java.util.concurrent.Semaphore;

/** Methods without a counter on their entry, and calls without one after them. It exits in calls that only look brief. */
public class Shortcuts implements Exiting {
    static final Semaphore NEVER = new Semaphore(0);
    int[] values = {1, -1};

    static int exit() {
        System.exit(0);
        return 1;
    }

    static class Parking extends Shortcuts {
        @Override
        int overridden() {
            NEVER.acquireUninterruptibly();
            return 0;
        }
    }

    static int sign(Shortcuts of, int at) {
        if (of.values[at] > 0)                              // runs 40
            return 1;                                       // runs 10
        if (at < 0)                                         // runs 10
            return 0;                                       // runs 0
        return -1;                                          // runs 10
    }

    private int value(int at) {
        return values[at];
    }

    static int brief(Shortcuts of, String text, int at) {
        int sum = of.value(at);                             // runs 40
        sum += text.charAt(at);                             // runs 20
        return Math.abs(sum);                               // runs 10
    }

    int overridden() {
        return 1;
    }

    void callsOverridden() {
        int sum = overridden();                             // runs 1
        sum++;                                              // runs 0
    }

    static synchronized int locked() {
        return 1;
    }

    static void callsLocked() {
        int sum = locked();                                 // runs 1
        sum++;                                              // runs 0
    }

    static int initialises() {
        return VALUE > 0 ? 1 : 0;                           // runs 1
    }

    static int passesOn() {
        return initialises();
    }

    static void exits() {
        int sum = passesOn();                               // runs 1
        sum++;                                              // runs 0
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 40; i++) {
            Shortcuts of = i % 4 == 3 ? null : new Shortcuts();
            try {
                sign(of, i % 4);
            } catch (RuntimeException expected) {}
            try {
                brief(of, "a", i % 4);
            } catch (RuntimeException expected) {}
        }
        new Thread(new Parking()::callsOverridden).start();
        Thread blocked = new Thread(Shortcuts::callsLocked);
        synchronized (Shortcuts.class) {
            blocked.start();
            while (!NEVER.hasQueuedThreads() || blocked.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            exits();
        }
    }
}

interface Exiting {
    int VALUE = Shortcuts.exit();
}
