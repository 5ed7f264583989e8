package ordinary;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Random;

/** Looks SIZE keys up in a bounded cache. */
public class Cache {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var cache = Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).<Integer, String>build(key -> "item " + key);
        var random = new Random(1);
        long length = 0;
        for (int i = 0; i < size; i++) length += cache.get(random.nextInt(12_000)).length();
        System.out.println(length);
    }
}
