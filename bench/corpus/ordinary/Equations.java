package ordinary;

import java.util.Random;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;

/** Inverts a matrix of SIZE rows. */
public class Equations {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var random = new Random(1);
        double[][] rows = new double[size][];
        for (int row = 0; row < size; row++) rows[row] = random.doubles(size).toArray();
        System.out.println(new LUDecomposition(MatrixUtils.createRealMatrix(rows)).getSolver().getInverse().getTrace());
    }
}
