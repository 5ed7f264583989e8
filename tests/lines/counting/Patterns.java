public class Patterns extends Tally {
    sealed interface Shape {}

    record Circle(int radius) implements Shape {}

    record Square(int side) implements Shape {}

    record Pair(Shape left, Shape right) implements Shape {}

    enum Colour { RED, GREEN, BLUE }

    static Shape shape(int depth) {
        int kind = roll(depth == 0 ? 2 : 4);
        return kind == 0 ? new Circle(roll(3)) : kind == 1 ? new Square(roll(3)) : new Pair(shape(depth - 1), shape(depth - 1));
    }

    static int records() {
        return switch (shape(hit(LINE) % 3)) {
            case Circle(int radius) when chance(LINE, 2) -> 0;
            case Circle(int radius) -> hit(LINE);
            case Pair(Circle left, Square right) ->
                hit(LINE);
            case Pair(Circle left, Pair(Circle inner, Shape other)) when inner.radius() > 0 ->
                hit(LINE);
            case Pair(Square(int side), Shape right) when side > 0 ->
                hit(LINE);
            case Pair(Shape left, Shape right) -> hit(LINE);
            case Square(int side) -> hit(LINE);
        };
    }

    static void lastOfAGroup() {
        for (int i = 0; i < 2; i++) {
            switch (shape(hit(LINE) % 2)) {
                case Pair pair -> hit(LINE);
                case Square square when chance(LINE, 3) -> {
                    hit(LINE);
                }
                case Square square -> hit(LINE);
                case Circle(int radius) when chance(LINE, 2) -> {}
                case Circle(int radius) -> hit(LINE);
            }
        }
    }

    static int defaults(Object any) {
        switch (hit(LINE) % 7 == 0 ? null : any) {
            case null -> hit(LINE);
            case Circle(int radius) when chance(LINE, 2) -> {}
            case Circle(int radius) when chance(LINE, 2) -> {}
            default -> hit(LINE);
        }
        int value = switch (Colour.values()[hit(LINE) % 3]) {
            case RED -> hit(LINE);
            case Colour colour when chance(LINE, 2) -> 1;
            case Colour colour -> hit(LINE);
        };
        return value + switch (hit(LINE) % 3) {
            case 0 -> hit(LINE);
            case 1 -> {
                try {
                    yield hit(LINE);
                } finally {
                    hit(LINE);
                }
            }
            default -> hit(LINE);
        };
    }

    public static void main(String[] args) {
        for (int i = 0; i < 500; i++) {
            records();
            lastOfAGroup();
            defaults(shape(1));
        }
        print();
    }
}
