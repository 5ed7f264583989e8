package app;

import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.TreeSet;

/** Prints what a Java agent could have changed for the program before it began. */
public final class Surroundings {
    public static void main(String[] args) throws Exception {
        System.out.println(new TreeSet<>(System.getProperties().keySet()));
        System.out.println(Arrays.toString(Thread.currentThread().getStackTrace()));

        // The JDK reads each of these once.
        System.setProperty("java.net.preferIPv4Stack", "true");
        System.setProperty("java.io.tmpdir", new File("tmp").getAbsolutePath());
        try (ServerSocketChannel channel = ServerSocketChannel.open()) {
            System.out.println(channel.bind(new InetSocketAddress("::1", 0)).isOpen());
        } catch (IOException | RuntimeException refusal) {
            System.out.println(refusal.getClass());
        }
        Path temporary = Files.createTempFile("a", "b");
        System.out.println(temporary.getParent());
        Files.delete(temporary);

        try {
            Runtime.class.getDeclaredMethod("load0", Class.class, String.class).setAccessible(true);
            System.out.println("java.lang is open");
        } catch (RuntimeException closed) {
            System.out.println("java.lang is closed");
        }
    }
}
