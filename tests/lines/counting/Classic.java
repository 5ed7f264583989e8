import java.util.Arrays;
import java.util.function.IntSupplier;

public class Classic extends Tally {
    int first = hit(LINE);
    int second =
        hit(LINE);
    IntSupplier lambda = () -> hit(LINE);
    Object anonymous = new Object() { int inner = hit(LINE); };
    {
        hit(LINE);
    }

    Classic() {}

    Classic(int unused) {
        hit(LINE);
    }

    Classic(long unused) { this(hit(LINE)); } Classic(char unused) { this(1L); }

    interface Constants {
        int ONE = hit(LINE);
    }

    static void mayThrow() {
        if (chance(LINE, 4)) throw new IllegalStateException();
    }

    static int finallies() {
        for (int i = 0; i < 3; i++) {
            try {
                try {
                    if (chance(LINE, 5)) continue;
                    if (chance(LINE, 5)) break;
                    if (chance(LINE, 5)) return i;
                } finally { hit(LINE); }
                mayThrow();
            } catch (IllegalStateException e) { hit(LINE);
                mayThrow();
            } finally {
                if (chance(LINE, 2))
                    hit(LINE);
                for (int j = 0; hit(LINE) > 0 && j < 2; j++) roll(2);
                Math.max(hit(LINE),
                    hit(LINE));
            }
        }
        try {
            mayThrow();
        } catch (IllegalStateException e) { mayThrow(); } finally { hit(LINE); }
        try { hit(LINE); mayThrow(); } finally { roll(2); }
        return 0;
    }

    static AutoCloseable resource(int line) {
        return () -> hit(line);
    }

    static int resources() throws Exception {
        try (AutoCloseable outer = resource(LINE + 4);
                AutoCloseable inner = hit(LINE) > 0 ? null : outer) {
            if (chance(LINE, 3)) return 1;
            hit(LINE);
        }
        synchronized (hit(LINE) > 0 ? Classic.class : null) {
            if (chance(LINE, 3)) return 1;
            mayThrow();
            hit(LINE);
        }
        return 0;
    }

    static void strings() {
        switch (new String[] {"Aa", "BB", "c", "d"}[hit(LINE) % 4]) {
            case "Aa": hit(LINE);
            case "BB":
                hit(LINE);
                break;
            case "c": hit(LINE); break;
            default: hit(LINE);
        }
    }

    static void loops() {
        for (int i = hit(LINE) * 0;
                hit(LINE) > 0 && i < 3;
                i += hit(LINE) * 0 + 1) {
            if (roll(2) == 0) continue;
            state++;
        }
        while (!chance(LINE, 3)) {
            if (roll(4) == 0) break;
            state++;
        }
        do {
            hit(LINE);
        } while (!chance(LINE, 3));
        for (int i = 0; i < 2; i++) for (int j = 0; hit(LINE) > 0 && j < 3; j++) roll(2);
        Arrays.asList(1, 2, 3).forEach(it -> hit(LINE));
    }

    static int state;

    static boolean expressions() {
        int chosen = chance(LINE, 2)
            ? hit(LINE)
            : hit(LINE);
        Object made = new StringBuilder(chance(LINE, 2) ? 1 :
            hit(LINE));
        Math.max(
            chance(LINE, 3)
                ? hit(LINE)
                : hit(LINE),
            chosen);
        boolean either = chance(LINE, 2)
            || chance(LINE, 2);
        String joined = hit(LINE) + "" + (either ? made
            : "" + hit(LINE));
        if (chance(LINE, 2))
            hit(LINE); else hit(LINE);
        return chance(LINE, 3)
            && chance(LINE, joined.length());
    }

    public static void main(String[] args) throws Exception {
        for (int i = Constants.ONE; i < 200; i++) {
            Classic made = i % 3 == 0 ? new Classic() : i % 3 == 1 ? new Classic(i) : new Classic('c');
            made.lambda.getAsInt();
            made.lambda.getAsInt();
            strings();
            loops();
            expressions();
            try { finallies(); } catch (IllegalStateException expected) { }
            try { resources(); } catch (IllegalStateException expected) { }
        }
        print();
    }
}
