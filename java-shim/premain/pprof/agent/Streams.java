package pprof.agent;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/** Java 8 has no call that copies a stream. */
final class Streams {
    private Streams() {}

    /** Reads all of {@code in}, into {@code out} unless that is null, and returns its CRC. */
    static long copy(InputStream in, OutputStream out) throws IOException {
        CheckedInputStream checked = new CheckedInputStream(in, new CRC32());
        byte[] buffer = new byte[1 << 16];
        for (int length; (length = checked.read(buffer)) >= 0; ) {
            if (out != null) {
                out.write(buffer, 0, length);
            }
        }
        return checked.getChecksum().getValue();
    }
}
