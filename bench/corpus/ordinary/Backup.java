package ordinary;

import java.io.ByteArrayOutputStream;
import java.util.Random;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZOutputStream;

/** Compresses SIZE lines with XZ. */
public class Backup {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var packed = new ByteArrayOutputStream();
        var random = new Random(1);
        try (var out = new XZOutputStream(packed, new LZMA2Options())) {
            for (int line = 0; line < size; line++) out.write(("order " + random.nextInt() + " shipped\n").getBytes());
        }
        System.out.println(packed.size());
    }
}
