// Exceptions through many frames leave the counts exact, and later calls have their true caller.
package app;

import java.util.concurrent.FutureTask;

public class Exceptions {
    static final RuntimeException FAILURE = new IllegalStateException("shared");

    // expect descend 1020102
    // edge descend descend 1000100
    static int descend(int depth) {
        if (depth == 0) throw FAILURE;
        return descend(depth - 1) + 1;
    }

    // expect tidy 20000
    static void tidy() {
        try {
            descend(50);
        } finally {
            cleanUp();
        }
    }

    // expect cleanUp 20000
    // edge tidy cleanUp 20000
    static void cleanUp() {}

    // expect recover 20000
    // edge main recover 20000
    static int recover(RuntimeException e) {
        return e.getMessage().length();
    }

    // A method with no calls and no loops can throw too.
    // expect divide 10
    static int divide(int n) {
        return 1 / n;
    }

    // expect afterLeaf 10
    // edge main afterLeaf 10
    static void afterLeaf() {}

    // expect afterTask 2
    // edge main afterTask 2
    static void afterTask(FutureTask<?> task) {
        System.out.println(task.isDone());
    }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 20_000; i++) {
            try {
                tidy();
            } catch (IllegalStateException e) {
                sum += recover(e);
            }
        }
        for (int i = 0; i < 10; i++) {
            try {
                sum += divide(0);
            } catch (ArithmeticException e) {
                afterLeaf();
            }
        }
        // Here the catch block is the JDK's, and has no probe.
        for (int i = 0; i < 2; i++) {
            FutureTask<Integer> task = new FutureTask<>(() -> descend(50));
            task.run();
            afterTask(task);
        }
        System.out.println(sum);
    }
}
