package ordinary;

import java.io.StringReader;
import org.apache.commons.csv.CSVFormat;

/** Reads SIZE rows of CSV. */
public class Sheet {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        long length = 0;
        for (var row : CSVFormat.DEFAULT.parse(new StringReader("pen,\"blue, fine\",3,2.50\n".repeat(size)))) length += row.get(1).length();
        System.out.println(length);
    }
}
