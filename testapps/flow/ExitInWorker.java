// System.exit under a hundred open frames, while main waits under its own.
// exit 42
// expect main 1
package app;

import support.Work;

public class ExitInWorker {
    // expect descend 101
    // edge descend descend 100
    // time 20ms < total(descend) + waiting(descend)
    static void descend(int depth) {
        try {
            if (depth > 0) descend(depth - 1);
            Work.burn(100);
            System.out.println("leaving");
            System.exit(42);
        } finally {
            never();
        }
    }

    // expect never 0
    static void never() {
        System.out.println("never");
    }

    public static void main(String[] args) throws Exception {
        Work.runAll(new Thread(() -> descend(100)));
        never();
    }
}
