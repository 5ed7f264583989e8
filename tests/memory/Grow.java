import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import support.BytesLoader;

/** {@code Grow SCENARIO SIZE} does SIZE units of one kind of work, and prints the process's status. */
public class Grow {
    static final Semaphore STARTED = new Semaphore(0);
    static final List<Class<?>> KEPT = new ArrayList<>();
    static byte[] template;

    public static class Template {
        static final int VALUE = work();

        static int work() {
            return Integer.bitCount(7);
        }
    }

    /** Takes one of 2^depth call paths, so that the call tree never stops growing by itself. */
    static int wander(int depth) {
        if (depth == 0) return 1;
        return ThreadLocalRandom.current().nextBoolean() ? left(depth) : right(depth);
    }

    static int left(int depth) {
        return wander(depth - 1);
    }

    static int right(int depth) {
        return wander(depth - 1);
    }

    static void live() {
        wander(20);
        STARTED.release();
        while (true) LockSupport.park();
    }

    /** Calls methods that lie a page of counters apart. */
    static void scatter() {
        for (int i = 0; i < KEPT.size(); i += 100) {
            try {
                java.lang.reflect.Method work = KEPT.get(i).getDeclaredMethod("work");
                work.setAccessible(true);
                work.invoke(null);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }
        live();
    }

    static String digits(int number) {
        return Integer.toString(10_000_000 + number).substring(1);
    }

    static String letters(int number) {
        StringBuilder letters = new StringBuilder();
        digits(number).chars().forEach(digit -> letters.append((char) (digit - '0' + 'k')));
        return letters.toString();
    }

    static Class<?> load(int index, String suffix) throws Exception {
        Class<?> type = new BytesLoader().define(BytesLoader.replace(template, "Template", "G" + suffix));
        Class.forName(type.getName(), true, type.getClassLoader());
        if (index % 2000 == 0) System.gc();
        return type;
    }

    static void unit(String scenario, int index) throws Exception {
        switch (scenario) {
            case "seconds":
                for (long end = System.nanoTime() + 1_000_000_000; System.nanoTime() < end; ) wander(20);
                break;
            case "dead-threads":
                Thread brief = new Thread(() -> wander(20));
                brief.start();
                brief.join();
                break;
            case "scattered":
            case "live-threads":
                while (scenario.equals("scattered") && KEPT.size() < 9000) KEPT.add(load(1, digits(KEPT.size())));
                Thread lasting = new Thread(Grow::scatter);
                lasting.setDaemon(true);
                lasting.start();
                STARTED.acquire();
                break;
            case "reloads":
                load(index, digits(0));
                break;
            case "classes":
                load(index, digits(index));
                break;
            case "lettered":
                load(index, letters(index));
                break;
            case "kept":
                KEPT.add(load(index, digits(index)));
                break;
            default:
                throw new IllegalArgumentException(scenario);
        }
    }

    public static void main(String[] args) throws Exception {
        template = BytesLoader.bytesOf("Grow$Template");
        for (int i = 0; i < Integer.parseInt(args[1]); i++) unit(args[0], i);
        System.out.println(new String(Files.readAllBytes(Paths.get("/proc/self/status")), "UTF-8"));
    }
}
