// Static initialisers run once and in the usual order, in a cycle too, and one that fails stays failed.
package app;

public class InitialiserCycle {
    // expect $Hen.<clinit> 1
    // edge main $Hen.<clinit> 1
    static class Hen {
        static int age = Egg.age() + 1;

        // expect $Hen.age 2
        static int age() {
            return age;
        }
    }

    // expect $Egg.<clinit> 1
    // edge $Hen.<clinit> $Egg.<clinit> 1
    static class Egg {
        static int age = Hen.age() + 10;

        // expect $Egg.age 2
        static int age() {
            return age;
        }
    }

    // expect $Broken.<clinit> 1
    static class Broken {
        static int value = Integer.parseInt("broken");
    }

    // expect $Lazy.<clinit> 1
    // edge getter $Lazy.<clinit> 1
    static class Lazy {
        static int value = Integer.parseInt("5");
    }

    // It looks like a leaf, but its getstatic runs an initialiser.
    // expect getter 1
    static int getter() {
        return Lazy.value;
    }

    // edge main report 2
    static void report(LinkageError e) {
        System.out.println(e.getClass());
    }

    public static void main(String[] args) {
        System.out.println(Hen.age() + " " + Egg.age() + " " + getter());
        for (int i = 0; i < 2; i++) {
            try {
                System.out.println(Broken.value);
            } catch (LinkageError e) {
                report(e);
            }
        }
    }
}
