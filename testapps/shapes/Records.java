// Records, sealed types, and a switch expression that spills the operand stack around a try.
// jdk 17
package app;

import java.util.HashSet;
import java.util.Set;

public class Records {
    sealed interface Shape permits Square, Dot {}

    // expect $Square.<init> 20
    // expect $Square.hashCode 10
    // expect $Square.equals 7
    // expect $Square.side 10
    record Square(int side) implements Shape {
        Square {
            if (side < 0) throw new IllegalArgumentException();
        }
    }

    // expect $Dot.toString 1
    record Dot() implements Shape {}

    // expect area 11
    static int area(Shape shape) {
        return shape instanceof Square square ? (int) Math.pow(square.side(), 2) : 0;
    }

    // expect parse 3
    static Object parse(String text) {
        return new StringBuilder(switch (text) {
            case "none" -> "0";
            default -> {
                try {
                    yield Integer.valueOf(text).toString();
                } catch (NumberFormatException e) {
                    yield "bad";
                }
            }
        });
    }

    public static void main(String[] args) {
        Set<Square> squares = new HashSet<>();
        for (int i = 0; i < 10; i++) System.out.println(squares.add(new Square(i % 3)) + " " + area(new Square(i)));
        System.out.println(new Dot().toString() + area(new Dot()));
        for (String text : new String[] {"none", "12", "twelve"}) System.out.println(parse(text));
    }
}
