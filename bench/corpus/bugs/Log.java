package bugs;

import org.apache.commons.lang.text.StrBuilder;

/** Writes SIZE entries into one builder. */
public class Log {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        StrBuilder log = new StrBuilder();
        for (int entry = 0; entry < size; entry++) log.append("ok ").append('\n');
        System.out.println(log.length());
    }
}
