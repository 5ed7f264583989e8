import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import pprof.Pprof;

/** {@code Exhausts RESOURCE} takes 700 steps, uses the resource up, and ends without giving any back. */
public class Exhausts {
    static final List<Object> HELD = new LinkedList<>();
    static int steps;

    static class Definer extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static void step() {
        steps++;
    }

    static void fillHeap() {
        while (true) HELD.add(HELD);
    }

    static void fillMetaspace() throws Exception {
        byte[] bytes = Files.readAllBytes(Paths.get(Exhausts.class.getResource("Latecomers.class").toURI()));
        while (true) HELD.add(new Definer().define(bytes));
    }

    static void startDaemon(Runnable work, long stackSize) {
        Thread thread = new Thread(null, work, "daemon", stackSize);
        thread.setDaemon(true);
        thread.start();
    }

    static void startThreads() {
        for (long size = 256 << 20; ; ) {
            try {
                startDaemon(() -> { while (true) LockSupport.park(); }, size);
            } catch (OutOfMemoryError none) {
                if ((size /= 2) < 2 << 20) throw none;
            }
        }
    }

    /** Like a server's loop around {@code accept}, it goes on to take each descriptor that comes free. */
    static void takeDescriptors() {
        while (true) {
            try {
                HELD.add(new FileInputStream("/dev/null"));
            } catch (IOException none) {
                synchronized (HELD) {
                    HELD.notify();
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 700; i++) step();
        if (args[0].equals("heap")) fillHeap();
        if (args[0].equals("metaspace")) fillMetaspace();
        if (args[0].equals("threads")) startThreads();
        Pprof.isAvailable();
        startDaemon(Exhausts::takeDescriptors, 0);
        synchronized (HELD) {
            HELD.wait();
        }
        if (args.length > 1) Pprof.dump("early.html");
    }
}
