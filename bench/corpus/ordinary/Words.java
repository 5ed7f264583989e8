package ordinary;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** Counts and sorts SIZE words with the JDK alone. */
public class Words {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var random = new Random(1);
        Map<String, Integer> counts = new HashMap<>();
        for (int i = 0; i < size; i++) counts.merge(Integer.toString(random.nextInt(100_000), 36), 1, Integer::sum);
        System.out.println(counts.entrySet().stream().sorted(Map.Entry.comparingByValue()).toList().get(0));
    }
}
