package bugs;

import org.joda.time.format.DateTimeFormat;

/** Parses SIZE times that name their zone. */
public class Zones {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var format = DateTimeFormat.forPattern("HH:mm ZZZ");
        String[] times = {"10:15 Europe/Lisbon", "23:40 Asia/Tokyo", "06:05 America/Lima"};
        long sum = 0;
        for (int i = 0; i < size; i++) sum += format.parseMillis(times[i % times.length]);
        System.out.println(sum);
    }
}
