package pprof.agent;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** What this JVM runs on, and as whom. */
final class Host {
    private Host() {}

    /** Such as {@code linux-aarch64} or {@code linux-x86_64-musl}. */
    static String platform() throws IOException {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
        String cpu = System.getProperty("os.arch");
        String mapped = text("/proc/self/maps");
        // Alpine has musl as its loader's file, and Debian in a directory of its own.
        boolean musl = mapped.contains("/ld-musl-") || mapped.contains("musl/libc.so\n");
        return (system.equals("mac") ? "macos" : system) + "-" + (cpu.equals("amd64") ? "x86_64" : cpu)
                + (musl ? "-musl" : "");
    }

    /** The effective user id. */
    static int user() throws IOException, ReflectiveOperationException {
        String status = text("/proc/self/status");
        int line = status.indexOf("\nUid:");
        if (line >= 0) {
            return Integer.parseUnsignedInt(status.substring(line).split("\t")[2]);
        }
        Class<?> unix = Class.forName("com.sun.security.auth.module.UnixSystem");
        return ((Long) unix.getMethod("getUid").invoke(unix.getConstructor().newInstance())).intValue();
    }

    /** Empty if the system has no such file. */
    private static String text(String path) throws IOException {
        if (!new File(path).canRead()) {
            return "";
        }
        try (InputStream in = new FileInputStream(path)) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            Streams.copy(in, bytes);
            return new String(bytes.toByteArray(), StandardCharsets.ISO_8859_1);
        }
    }
}
