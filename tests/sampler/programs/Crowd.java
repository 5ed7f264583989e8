package app;

import java.nio.file.*;
import java.util.concurrent.*;
import java.util.stream.Stream;

/** Has 100 threads compute for a second in all. Prints the process's timers and perf events, and those threads' CPU time. */
public class Crowd {
    public static void main(String[] args) throws Exception {
        CountDownLatch warm = new CountDownLatch(100);
        Thread[] threads = new Thread[100];
        for (int i = 0; i < threads.length; i++) {
            Thread thread = threads[i] = new Thread(() -> {
                while (Busy.cpu() < 10_000_000) Busy.spin(10_000);
                warm.countDown();
                while (true) {
                    Busy.spin(1000);
                    java.util.concurrent.locks.LockSupport.parkNanos(50_000_000);
                }
            });
            thread.setDaemon(true);
            thread.start();
        }
        warm.await();
        Thread.sleep(200);
        Path timers = Paths.get("/proc/self/timers");
        System.out.println("timers " + (Files.exists(timers) ? Files.lines(timers).filter(it -> it.startsWith("ID")).count() : -1));
        try (Stream<Path> all = Files.list(Paths.get("/proc/self/fd"))) {
            System.out.println("events " + all.filter(Crowd::isEvent).count());
        }
        System.out.println("spent " + Stream.of(threads).mapToLong(it -> Busy.THREADS.getThreadCpuTime(it.getId())).sum());
    }

    static boolean isEvent(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().contains("perf_event");
        } catch (java.io.IOException closed) {
            return false;
        }
    }
}
