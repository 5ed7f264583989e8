package app;

import pprof.Pprof;
import pprof.Scope;

@SuppressWarnings("try")
public class Steering {
    static void work(String name, Runnable code) {
        try (Scope scope = Pprof.scope(name)) {
            code.run();
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "many":
                for (int n = 0; n < 20_005; n++) work("job " + n, Work::step);
                break;
            case "again":
                for (int round = 0; round < 2; round++) {
                    for (int n = 0; n < 20_005; n++) work("job " + round + " " + n, Work::step);
                    Pprof.reset();
                }
                work("job 0 7", Work::step);
                work("last", Work::step);
                break;
            case "late":
                Pprof.reset();
                Work.spin(200);
                break;
            case "reset":
                work("forgotten", Work::step);
                work("cut", () -> {
                    Work.tick(100);
                    Pprof.reset();
                    Work.tick(2);
                    Pprof.stop();
                    Work.tick(100);
                });
                work("stopped", Work::step);
                break;
            case "threads":
                for (String name : new String[] {"wanted", "other"}) {
                    Thread thread = new Thread(() -> {
                        for (int n = 0; n < 3; n++) work("job " + n, () -> Work.tick(name.length()));
                    }, name);
                    thread.start();
                    thread.join();
                }
                break;
            default:
                work("busy", () -> Work.spin(300));
                try (Scope scope = Pprof.scope("asleep")) {
                    Thread.sleep(300);
                }
        }
    }
}
