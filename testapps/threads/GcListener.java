// Listeners of garbage collections are called on one of the JVM's own threads, which JDK 8 and 11 hide from agents.
package app;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.NotificationEmitter;

public class GcListener {
    // expect collected 1
    static void collected(CountDownLatch heard) {
        heard.countDown();
    }

    public static void main(String[] args) throws InterruptedException {
        CountDownLatch heard = new CountDownLatch(1);
        AtomicBoolean first = new AtomicBoolean(true);
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((NotificationEmitter) collector).addNotificationListener((notification, handback) -> {
                if (first.getAndSet(false)) collected(heard);
            }, null, null);
        }
        System.gc();
        heard.await();
        System.out.println("heard");
    }
}
