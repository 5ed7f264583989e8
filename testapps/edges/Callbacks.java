// A callback from the JDK or from excluded code has the nearest probed method as its caller.
// agent exclude=app.Callbacks$Library
package app;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class Callbacks {
    static class Library {
        // expect $Library.repeat 0
        static void repeat(int times, Runnable action) {
            for (int i = 0; i < times; i++) {
                try {
                    action.run();
                } catch (IllegalStateException e) {
                    System.out.println(e.getMessage());
                }
            }
        }
    }

    // edge collect hashCode 40
    @Override
    public int hashCode() {
        return 1;
    }

    static int collect(List<Callbacks> items) {
        return new HashSet<>(items).size();
    }

    // edge visit touch 40
    // edge - touch 5
    // expect touch 45
    void touch() {}

    static void visit(List<Callbacks> items) {
        items.forEach(Callbacks::touch);
    }

    // Each call fails, and the next must not seem to come from it.
    // expect refuse 6
    // edge delegate refuse 6
    static void refuse() {
        throw new IllegalStateException("refused");
    }

    static void delegate() {
        Library.repeat(6, Callbacks::refuse);
    }

    public static void main(String[] args) throws Exception {
        Callbacks item = new Callbacks();
        List<Callbacks> items = new ArrayList<>(Collections.nCopies(40, item));
        System.out.println(collect(items));
        visit(items);
        delegate();
        ExecutorService pool = Executors.newSingleThreadExecutor();
        for (int i = 0; i < 5; i++) pool.submit(item::touch).get();
        pool.shutdown();
    }
}
