package bugs;

import java.io.ByteArrayInputStream;
import org.apache.commons.io.IOUtils;

/** Compares two streams of a megabyte SIZE times. */
public class Twins {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        byte[] file = new byte[1 << 20];
        int same = 0;
        for (int i = 0; i < size; i++) {
            if (IOUtils.contentEquals(new ByteArrayInputStream(file), new ByteArrayInputStream(file))) same++;
        }
        System.out.println(same);
    }
}
