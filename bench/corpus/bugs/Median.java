package bugs;

import java.util.Arrays;
import org.apache.commons.math3.stat.descriptive.rank.Percentile;

/** Takes the median of SIZE equal readings. */
public class Median {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        double[] readings = new double[size];
        Arrays.fill(readings, 21.5);
        System.out.println(new Percentile(50).evaluate(readings));
    }
}
