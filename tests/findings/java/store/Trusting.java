package store;

import frame.Kit;
import frame.Server;

/** Has no fault but those of its library. Each line that leads to one ends in its kind. */
public final class Trusting {
    public static void main(String[] args) {
        Server.repeat(Trusting::enrol, 400);
        Server.repeat(Trusting::print, 400);
        Server.repeat(Trusting::count, 400);
    }

    static void enrol() {
        Kit kit = new Kit();
        for (int id = 0; id < 4_000; id++) kit.register(id); // Quadratic
    }

    static void print() {
        Kit kit = new Kit();
        for (int row = 0; row < 2_000; row++) kit.write(50); // Copying
    }

    static void count() {
        for (int number = 0; number < 200; number++) Kit.spell(number); // BuiltAnew
    }
}
