package ordinary;

import org.apache.commons.text.similarity.LevenshteinDistance;

/** Measures the edit distance of SIZE pairs of sentences. */
public class Spelling {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        long sum = 0;
        for (int i = 0; i < size; i++) sum += LevenshteinDistance.getDefaultInstance().apply("the quick brown fox ".repeat(8) + i, "a quack brawn fix ".repeat(8));
        System.out.println(sum);
    }
}
