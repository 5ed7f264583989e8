package judge;

import java.io.PrintStream;
import java.nio.file.Paths;
import java.util.Map;
import java.util.TreeMap;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;

/** Prints what the JDK's reader finds in a file: for each type of event and innermost method of `app`, a count and a sum. */
public class Judge {
    public static void main(String[] files) throws Exception {
        Map<String, long[]> sums = new TreeMap<>();
        for (RecordedEvent event : RecordingFile.readAllEvents(Paths.get(files[0]))) {
            String type = event.getEventType().getName().replaceAll(".*\\.", "");
            if (event.hasField("state") && "STATE_SLEEPING".equals(event.getString("state"))) type = "Asleep";
            long amount = event.getDuration().toNanos();
            for (String field : new String[] {"allocationSize", "tlabSize", "weight", "samples", "calls", "entries"}) {
                if (event.hasField(field)) amount = event.getLong(field);
            }
            if (event.hasField("samplingPeriod")) amount = event.getDuration("samplingPeriod").toNanos();
            String place = event.hasField("calls") ? event.getString("method.name") : "";
            if (event.getStackTrace() != null) {
                for (RecordedFrame frame : event.getStackTrace().getFrames()) {
                    if (frame.getMethod().getType().getName().matches("app[./][A-Za-z]*")) {
                        place = frame.getMethod().getName();
                        add(sums, type + " " + place + ":" + frame.getLineNumber(), amount);
                        break;
                    }
                }
                if (event.getStackTrace().isTruncated()) add(sums, type + " truncated", amount);
            }
            add(sums, type, amount);
            add(sums, type + " " + place, amount);
        }
        PrintStream out = new PrintStream(System.out, true, "UTF-8");
        sums.forEach((key, sum) -> out.println(key + "=" + sum[0] + "=" + sum[1]));
    }

    static void add(Map<String, long[]> sums, String key, long amount) {
        long[] sum = sums.computeIfAbsent(key, it -> new long[2]);
        sum[0]++;
        sum[1] += amount;
    }
}
