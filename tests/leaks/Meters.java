package app;

import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;

/** Removes each meter that it adds. Up to 1.6.1, Micrometer keeps it in a registry with a filter (its issue 2354). */
public class Meters {
    public static void main(String[] args) throws Exception {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        registry.config().commonTags("service", "shop");
        Metrics.addRegistry(registry);
        long start = System.nanoTime();
        for (int job = 0; job < 30_000; job++) {
            while (System.nanoTime() - start < job * 333_000L) Thread.sleep(2);
            Metrics.globalRegistry.remove(Metrics.timer("job", "id", "job-" + job));
        }
    }
}
