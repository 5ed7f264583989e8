// Constructors as javac makes them: branches and failures before super(), and failures in it and after it.
package app;

public class Constructors {
    static class Base {
        // expect $Base.<init> 75
        // edge $Derived.<init> $Base.<init> 75
        Base(int size) {
            if (size < 0) throw new IllegalArgumentException("in super");
        }
    }

    static class Derived extends Base {
        final String label = String.valueOf(this instanceof Base);

        // expect $Derived.<init>(I)V 100
        Derived(int n) {
            this(n % 2 == 0 ? n : -n, n % 4);
        }

        // expect $Derived.<init>(II)V 100
        Derived(int n, int kind) {
            super(kind == 1 ? n : checked(kind));
            try {
                if (kind == 2) throw new ArithmeticException("after super");
            } finally {
                finished();
            }
        }
    }

    // expect checked 75
    static int checked(int kind) {
        if (kind == 3) throw new IllegalStateException("before super");
        return kind;
    }

    // expect finished 50
    static void finished() {}

    // edge main report 75
    static void report(RuntimeException e) {
        System.out.println(e.getMessage());
    }

    public static void main(String[] args) {
        for (int i = 0; i < 100; i++) {
            try {
                System.out.println(new Derived(i).label);
            } catch (RuntimeException e) {
                report(e);
            }
        }
        // An anonymous class stores what it captures before it calls super().
        // expect $1.<init> 1
        System.out.println(new Object() {
            @Override
            public String toString() {
                return "captured " + args.length;
            }
        });
    }
}
