// Stack traces have the same frames and line numbers.
package app;

import java.util.Arrays;
import support.Work;

public class StackTraces {
    // expect <init> 4
    StackTraces(int kind) {
        this(kind, kind == 0 ? fail(kind) : 0);
    }

    StackTraces(int kind, long unused) {
        fail(kind);
    }

    // expect fail 4
    static int fail(int kind) {
        if (kind == 0) return (new int[0])[kind];
        try {
            return divide(kind - 1);
        } catch (ArithmeticException e) {
            throw new IllegalStateException("wrapped", e);
        } finally {
            System.out.println(Arrays.toString(Thread.currentThread().getStackTrace()));
        }
    }

    // It fails on its first line, which follows the probe directly.
    // expect divide 3
    static int divide(int n) {
        return 1 / n;
    }

    static void print(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            e.printStackTrace(System.out);
        }
    }

    public static void main(String[] args) throws Exception {
        print(() -> new StackTraces(0));
        print(() -> new StackTraces(1, 0));
        print(() -> new StackTraces(2));
        Work.runAll(new Thread(() -> print(() -> fail(1))));
    }
}
