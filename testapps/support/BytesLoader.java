package support;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Defines classes from bytes in memory. */
public final class BytesLoader extends ClassLoader {
    public Class<?> define(byte[] bytes) {
        return defineClass(null, bytes, 0, bytes.length);
    }

    /** The class file of a class on the class path, which need not be loaded. */
    public static byte[] bytesOf(String name) throws IOException {
        try (InputStream in = getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            byte[] buffer = new byte[4096];
            for (int n; (n = in.read(buffer)) > 0; ) out.write(buffer, 0, n);
            return out.toByteArray();
        }
    }

    /** Replaces a name or a string in a class file with another of the same length. */
    public static byte[] replace(byte[] bytes, String from, String to) {
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        if (from.length() != to.length() || !text.contains(from)) throw new IllegalArgumentException(from);
        return text.replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }
}
