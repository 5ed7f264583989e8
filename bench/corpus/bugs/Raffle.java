package bugs;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.EnumeratedIntegerDistribution;

/** Draws SIZE times among SIZE tickets. */
public class Raffle {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        double[] weights = new double[size];
        Arrays.fill(weights, 1);
        var tickets = new EnumeratedIntegerDistribution(IntStream.range(0, size).toArray(), weights);
        tickets.reseedRandomGenerator(1);
        long sum = 0;
        for (int draw = 0; draw < size; draw++) sum += tickets.sample();
        System.out.println(sum);
    }
}
