// A root constructor whose super() throws is closed, whoever catches the exception, and what super() ran is counted.
// agent root=app.RootConstructors$Job::<init>
// unjudged since the judge also counts what runs outside the root
package app;

import java.util.concurrent.FutureTask;

public class RootConstructors {
    static class Base {
        // expect $Base.<init> 5
        Base(int n) {
            inSuper();
            if (n < 0) throw new IllegalArgumentException("negative");
        }
    }

    static class Job extends Base {
        // expect $Job.<init> 5
        Job(int n) {
            super(n);
            afterSuper();
        }
    }

    // expect inSuper 5
    static void inSuper() {}

    // expect afterSuper 2
    static void afterSuper() {}

    // expect outside 0
    static void outside() {}

    static void attempt(int n) {
        try {
            new Job(n);
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) {
        for (int n : new int[] {1, -1, -1, 1}) {
            attempt(n);
            outside();
        }
        // Here the JDK catches it.
        new FutureTask<>(() -> new Job(-1)).run();
        for (int i = 0; i < 1000; i++) outside();
    }
}
