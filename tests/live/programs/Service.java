package live;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Idle until told: the line "TAG N" makes N calls of `price`, and is answered with the tag and the last results. */
public class Service {
    static final long STARTED = System.nanoTime();

    static int price(int amount) {
        return Tax.add(amount);
    }

    static String price(String item) {
        return item + "!";
    }

    static class Tax {
        static int add(int amount) {
            return amount + amount / 5;
        }
    }

    public static void main(String[] args) throws Exception {
        price(0);
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            int last = 0;
            for (int i = Integer.parseInt(words[1]); i > 0; i--) last = price(100);
            System.out.println(words[0] + ": " + last + " " + price("tea") + ";");
        }
    }
}
