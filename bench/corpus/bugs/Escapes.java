package bugs;

import org.apache.commons.lang3.StringEscapeUtils;

/** Escapes SIZE lines for HTML. */
public class Escapes {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        long length = 0;
        for (int line = 0; line < size; line++) {
            length += StringEscapeUtils.escapeHtml4("Order " + line + " of fish & chips is on its way to the customer's door").length();
        }
        System.out.println(length);
    }
}
