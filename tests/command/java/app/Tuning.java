package app;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;

/** Prints what the agent has chosen for speed and for true samples. It needs {@code java.lang} opened. */
public final class Tuning {
    public static void main(String[] args) throws Exception {
        Field finder = Class.forName("java.lang.PprofProbe").getDeclaredField("finder");
        finder.setAccessible(true);
        System.out.println("unchecked " + finder.get(null).getClass().getName().contains("Reader"));
        HotSpotDiagnosticMXBean flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : new String[] {"MaxInlineSize", "FreqInlineSize", "DebugNonSafepoints"}) {
            System.out.println(name + " " + flags.getVMOption(name).getValue());
        }
    }
}
