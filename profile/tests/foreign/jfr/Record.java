package app;

import java.nio.file.Paths;
import java.time.Duration;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/** Records the work at 4 ms, and then in further chunks at 2 ms, and by CPU time where the JDK can. */
public class Record {
    static byte[] sink;

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 1000; i++) sink = new byte[1_000_000];
        Recording whole = new Recording(Configuration.getConfiguration("profile"));
        whole.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(4));
        whole.start();
        Work.main(arguments);
        try (Recording bare = new Recording()) {
            bare.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(2));
            bare.start();
            Work.start("finer", Record::finer).join();
        }
        try (Recording cpu = new Recording()) {
            cpu.enable("jdk.CPUTimeSample").with("throttle", "10ms").withStackTrace();
            cpu.start();
            Work.start("timed", Record::timed).join();
        }
        whole.stop();
        whole.dump(Paths.get("whole.jfr"));
        judge.Judge.main(new String[] {"whole.jfr"});
    }

    static void finer() {
        for (long end = Work.cpu() + 200_000_000, x = 1; Work.cpu() < end; Work.sink = x) {
            for (int i = 0; i < 1_000_000; i++) x = x * 31 + i;
        }
    }

    static void timed() {
        for (long end = Work.cpu() + 300_000_000, x = 1; Work.cpu() < end; Work.sink = x) {
            for (int i = 0; i < 1_000_000; i++) x = x * 31 + i;
        }
    }
}
