package bugs;

import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;

/** Takes the even numbers out of SIZE. */
public class Removals {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        int[] all = IntStream.range(0, size).toArray(), even = IntStream.range(0, size / 2).map(it -> 2 * it).toArray();
        System.out.println(ArrayUtils.removeElements(all, even).length);
    }
}
