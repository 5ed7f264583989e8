package app;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import lib.Engine;

/** Does what its arguments say, in order. Each call of {@code tick} is asked for by number. */
public final class Steps {
    private static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in));
    static volatile long sink;

    public static void main(String[] args) throws Exception {
        for (Deque<String> words = new ArrayDeque<>(Arrays.asList(args)); !words.isEmpty(); ) {
            step(words.remove(), words);
        }
    }

    private static void step(String verb, Deque<String> words) throws Exception {
        switch (verb) {
            case "tick": ticks(number(words)); break;
            case "spin": spin(number(words)); break;
            case "churn": churn(number(words)); break;
            case "sleep": Thread.sleep(number(words)); break;
            case "say": System.out.println(words.remove()); break;
            case "echo": System.out.println(INPUT.readLine()); break;
            case "property": System.out.println(System.getProperty(words.remove())); break;
            case "exit": System.exit(number(words)); break;
            case "throw": throw new IllegalStateException("as asked");
            case "hook": Runtime.getRuntime().addShutdownHook(new Thread(Steps::lastWords)); break;
            case "handle": handle(number(words)); break;
            case "thread": onThread(words.remove(), number(words)); break;
            case "engine": runEngine(number(words)); break;
            case "gears": sink = Engine.turn(number(words)); break;
            case "bits": setBits(number(words)); break;
            case "sort": sort(number(words)); break;
            case "gc": System.gc(); break;
            case "dump": dump(words.remove()); break;
            case "servlet": javax.servlet.Stand.in(); break;
            case "plugin": runPlugin(words.remove()); break;
            default: throw new IllegalArgumentException(verb);
        }
    }

    private static int number(Deque<String> words) {
        return Integer.parseInt(words.remove());
    }

    static void tick() {
        sink++;
    }

    static void ticks(int count) {
        for (int i = 0; i < count; i++) {
            tick();
        }
    }

    static void spin(int millis) {
        for (long end = System.nanoTime() + millis * 1_000_000L; System.nanoTime() < end; ) {
            sink++;
        }
    }

    /** Changes its stack all the time, so that few samples repeat the one before. */
    static void churn(int millis) {
        long end = System.nanoTime() + millis * 1_000_000L;
        for (int round = 0; System.nanoTime() < end; round++) {
            descend(round % 8);
        }
    }

    static void descend(int depth) {
        if (depth > 0) {
            descend(depth - 1);
        }
        for (int i = 0; i < 100; i++) {
            sink++;
        }
    }

    static void handle(int count) {
        ticks(count);
        spin(50);
    }

    static void lastWords() {
        for (long end = System.nanoTime() + 100_000_000; System.nanoTime() < end; ) {
            Thread.yield();
        }
        ticks(1000);
    }

    static void onThread(String name, int count) throws InterruptedException {
        Thread thread = new Thread(() -> handle(count), name);
        thread.start();
        thread.join();
    }

    /** Reaches the library through a JDK interface, and is called back by it. */
    static void runEngine(int millis) {
        Runnable engine = new Engine(millis, () -> spin(millis / 3));
        engine.run();
    }

    static void setBits(int count) {
        BitSet bits = new BitSet();
        for (int i = 0; i < count; i++) {
            bits.flip(i);
        }
    }

    static void sort(int millis) {
        for (long end = System.nanoTime() + millis * 1_000_000L; System.nanoTime() < end; ) {
            Arrays.sort(new java.util.Random(1).ints(50_000).toArray());
        }
    }

    /** Through the Java API, which is on the class path only where a test puts it. */
    static void dump(String... files) throws Exception {
        Class.forName("pprof.Pprof").getMethod("dump", String[].class).invoke(null, (Object) files);
    }

    static void runPlugin(String classes) throws Exception {
        try (URLClassLoader loader = new URLClassLoader(new URL[] {new File(classes).toURI().toURL()}, null)) {
            loader.loadClass("plugin.Plugin").getMethod("run").invoke(null);
        }
    }
}
