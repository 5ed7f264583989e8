package bugs;

import com.fasterxml.jackson.core.JsonFactory;

/** Reads a JSON number of SIZE digits. */
public class Decimal {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var parser = new JsonFactory().createParser("0." + "7".repeat(size));
        parser.nextToken();
        System.out.println(parser.getDecimalValue().scale());
    }
}
