package ordinary;

import com.github.difflib.DiffUtils;
import java.util.stream.IntStream;

/** Compares two revisions of a file SIZE times. */
public class Revisions {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var before = IntStream.range(0, 2000).mapToObj(line -> "line " + line).toList();
        var after = IntStream.range(0, 2000).mapToObj(line -> (line % 40 == 0 ? "new " : "line ") + line).toList();
        long changes = 0;
        for (int i = 0; i < size; i++) changes += DiffUtils.diff(before, after).getDeltas().size();
        System.out.println(changes);
    }
}
