// A bridge and its target are two methods. Interfaces have code too: default, static and initialiser.
package app;

import java.util.function.Supplier;

public class BridgesAndDefaults {
    interface Greeter {
        // expect $Greeter.<clinit> 1
        String GREETING = String.valueOf("hello");

        // expect $Greeter.greet 20
        // edge $Loud.greet $Greeter.greet 10
        default String greet() {
            return GREETING + mark();
        }

        // expect $Greeter.mark 20
        static String mark() {
            return "!";
        }
    }

    static class Plain implements Greeter {}

    static class Loud implements Greeter, Supplier<String> {
        // expect $Loud.greet 10
        @Override
        public String greet() {
            return Greeter.super.greet().toUpperCase();
        }

        // expect $Loud.get()Ljava/lang/String; 10
        // expect $Loud.get()Ljava/lang/Object; 4
        // edge $Loud.get()Ljava/lang/Object; $Loud.get()Ljava/lang/String; 4
        @Override
        public String get() {
            return greet();
        }
    }

    public static void main(String[] args) {
        Loud loud = new Loud();
        Supplier<String> supplier = loud;
        for (int i = 0; i < 10; i++) System.out.println(new Plain().greet() + (i < 4 ? supplier.get() : loud.get()));
    }
}
