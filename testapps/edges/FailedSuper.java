// A constructor whose super() throws calls nothing more, whoever catches that. What super() calls back is still its own.
// agent exclude=app.FailedSuper$Library
package app;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;

public class FailedSuper {
    static final RuntimeException REFUSAL = new IllegalStateException();
    static boolean refuses;

    static class Base {
        // edge $Middle.<init> $Base.<init> 5
        // edge main $Base.<init> 1
        Base() {
            if (refuses) throw REFUSAL;
        }
    }

    static class Middle extends Base {}

    // edge $Job.<init> $Middle.<init> 4
    static class Job extends Middle {}

    static class Sized extends ArrayList<String> {
        Sized() {
            super(-1);
        }
    }

    static class Keys extends HashSet<Object> {
        Keys(Collection<?> keys) {
            super(keys);
        }
    }

    static class Library {
        Library() {
            // This one fails inside the super() of another.
            new FutureTask<>(Sized::new).run();
            later();
        }
    }

    static class Extension extends Library {}

    // edge $Keys.<init> hashCode 4
    // edge main hashCode 1
    @Override
    public int hashCode() {
        if (refuses) throw REFUSAL;
        return 1;
    }

    // expect later 303
    // edge main later 300
    // edge inFinally later 1
    // edge $Extension.<init> later 1
    // edge - later 1
    static void later() {}

    static void inFinally() {
        try {
            new Job();
        } finally {
            later();
        }
    }

    public static void main(String[] args) throws Exception {
        new Job();
        new Keys(Arrays.asList(new FailedSuper(), new FailedSuper(), new FailedSuper()));
        new Extension();
        refuses = true;
        for (Callable<?> task : Arrays.<Callable<?>>asList(Job::new, Sized::new, Middle::new)) {
            new FutureTask<>(task).run();
            for (int i = 0; i < 100; i++) later();
        }
        try {
            inFinally();
        } catch (IllegalStateException expected) {
            System.out.println("refused");
        }
        ExecutorService pool = Executors.newSingleThreadExecutor();
        pool.submit((Callable<?>) Job::new);
        pool.submit(FailedSuper::later).get();
        pool.shutdown();

        // The very method that failed inside super() is called next.
        FailedSuper key = new FailedSuper();
        CompletableFuture.completedFuture(Arrays.asList(key)).thenApply(Keys::new);
        refuses = false;
        key.hashCode();
        System.out.println(new Base() != null);
    }
}
