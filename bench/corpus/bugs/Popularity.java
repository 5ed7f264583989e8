package bugs;

import org.apache.commons.math3.distribution.ZipfDistribution;

/** Draws SIZE of a thousand pages by Zipf's law. */
public class Popularity {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var pages = new ZipfDistribution(1000, 1.1);
        pages.reseedRandomGenerator(1);
        long sum = 0;
        for (int visit = 0; visit < size; visit++) sum += pages.sample();
        System.out.println(sum);
    }
}
