import java.util.function.LongSupplier;

/** Each "hidden" and each 9090 stands where a page must not show it. */
public class Vault {
    static final String FIRST = new String("hidden-static-field");
    // hidden-comment-between-fields
    static final String CONSTANT = "hidden-constant";
    static final LongSupplier WORK = named("hidden-beside-a-lambda", () -> spin(9090));
    static final long PIN = Long.parseLong("1") + 9090;
    static String token;

    static {
        token = "hidden-\"in\"-a-static-block"; // hidden-comment-in-a-block
    }

    final String above = "hidden-field-above";
    final char[] key;

    Vault() {
        /* hidden-comment-in-
           a-constructor */
        key = "hidden-in-a-constructor }".toCharArray();
        spin(9090);
    }

    String neverRuns() {
        return "hidden-neighbour";
    }

    final String below = "hidden-field-below";
    final String left = "hidden-left"; int between() { return 7; } final String right = "hidden-right";

    static LongSupplier named(String name, LongSupplier work) {
        return work;
    }
        static String indented = "hidden-indented";

    static long spin(int rounds) {
        long sum = "shown-literal".length(); // shown-comment
        for (int i = 0; i < rounds * 10_000; i++) {
            sum = sum * 31 + i;
        }
        return sum;
    } static String after = "hidden-after-the-brace";

    public static void main(String[] args) {
        System.out.println(new Vault().between() + WORK.getAsLong());
    }
}
