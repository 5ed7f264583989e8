// Several loaders define one name at once, and not all with the same methods. Equal methods share a row.
package app;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import support.BytesLoader;
import support.Work;

public class SameName {
    public static class Plugin implements LongSupplier {
        // expect $Plugin.getAsLong 8
        @Override
        public long getAsLong() {
            long sum = 0;
            for (int i = 0; i < 1000; i++) sum += oldWay(i);
            return sum;
        }

        // expect $Plugin.oldWay 6000
        // expect $Plugin.newWay 2000
        // edge $Plugin.getAsLong $Plugin.newWay 2000
        int oldWay(int n) {
            return Integer.bitCount(n);
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] older = BytesLoader.bytesOf("app.SameName$Plugin");
        byte[] newer = BytesLoader.replace(older, "oldWay", "newWay");
        AtomicLong total = new AtomicLong();
        Thread[] threads = new Thread[8];
        for (int i = 0; i < threads.length; i++) {
            byte[] bytes = i < 6 ? older : newer;
            threads[i] = new Thread(() -> {
                try {
                    Object plugin = new BytesLoader().define(bytes).getConstructor().newInstance();
                    total.addAndGet(((LongSupplier) plugin).getAsLong());
                } catch (ReflectiveOperationException e) {
                    throw new AssertionError(e);
                }
            });
        }
        Work.runAll(threads);
        System.out.println(total);
    }
}
