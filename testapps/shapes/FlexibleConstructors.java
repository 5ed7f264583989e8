// Statements before super(): a catch, a loop, a lock, a throw and a store to a field.
// jdk 25
package app;

public class FlexibleConstructors {
    static class Base {
        // expect $Base.<init> 20
        Base(int sum) {
            System.out.println(sum + " " + this);
        }
    }

    static class Amount extends Base {
        final int value;

        // expect $Amount.<init> 30
        Amount(String text) {
            int parsed;
            try {
                parsed = parse(text);
            } catch (NumberFormatException e) {
                parsed = fallback();
            }
            if (parsed < 0) throw new IllegalArgumentException(text);
            int sum = 0;
            synchronized (Amount.class) {
                for (int i = 0; i < parsed; i++) sum += i;
            }
            value = parsed;
            super(sum);
        }

        // edge $Base.<init> $Amount.toString 20
        @Override
        public String toString() {
            return "amount " + value;
        }
    }

    // expect parse 30
    static int parse(String text) {
        return Integer.parseInt(text);
    }

    // expect fallback 10
    // edge $Amount.<init> fallback 10
    static int fallback() {
        return 3;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 30; i++) {
            try {
                new Amount(new String[] {"7", "seven", "-7"}[i % 3]);
            } catch (IllegalArgumentException e) {
                System.out.println(e);
            }
        }
    }
}
