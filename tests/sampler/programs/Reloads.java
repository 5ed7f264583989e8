package app;

import java.io.*;
import java.nio.charset.StandardCharsets;

/** Classes that differ only in their names take turns. Each is unloaded before the next takes its addresses. */
public class Reloads {
    public static class Sample implements Runnable {
        public void run() { work(); }
    }

    public static void work() { for (long end = Busy.cpu() + 40_000_000; Busy.cpu() < end; ) Busy.spin(10_000); }

    static class Loader extends ClassLoader {
        Runnable load(String name) throws Exception {
            ByteArrayOutputStream original = new ByteArrayOutputStream();
            try (InputStream in = Reloads.class.getResourceAsStream("Reloads$Sample.class")) {
                for (int read; (read = in.read()) >= 0; ) original.write(read);
            }
            byte[] bytes = original.toString("ISO-8859-1").replace("Sample", name).getBytes(StandardCharsets.ISO_8859_1);
            return (Runnable) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    static void even(int round) throws Exception { new Loader().load("Even" + round).run(); }

    static void odd(int round) throws Exception { new Loader().load("Odd_" + round).run(); }

    public static void main(String[] args) throws Exception {
        for (int round = 10; round < 30; round++) {
            if (round % 2 == 0) even(round);
            else odd(round);
            System.gc();
        }
    }
}
