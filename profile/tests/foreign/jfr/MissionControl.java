package judge;

import java.io.File;
import org.openjdk.jmc.common.item.Aggregators;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import org.openjdk.jmc.flightrecorder.jdk.JdkAttributes;
import org.openjdk.jmc.flightrecorder.jdk.JdkFilters;
import org.openjdk.jmc.flightrecorder.stacktrace.tree.Node;
import org.openjdk.jmc.flightrecorder.stacktrace.tree.StacktraceTreeModel;

/** Prints the call tree that Mission Control draws, the milliseconds at monitors, and the bytes. */
public class MissionControl {
    public static void main(String[] files) throws Exception {
        IItemCollection events = JfrLoaderToolkit.loadEvents(new File(files[0]));
        print(new StacktraceTreeModel(events.apply(JdkFilters.EXECUTION_SAMPLE)).getRoot(), "");
        IQuantity blocked = events.apply(JdkFilters.MONITOR_ENTER).getAggregate(Aggregators.sum(JfrAttributes.DURATION));
        IQuantity bytes = events.getAggregate(Aggregators.sum(JdkAttributes.SAMPLE_WEIGHT));
        System.out.println(blocked.longValueIn(UnitLookup.MILLISECOND) + " ms, " + bytes.longValueIn(UnitLookup.BYTE) + " bytes");
    }

    static void print(Node node, String path) {
        for (Node child : node.getChildren()) {
            String name = path + child.getFrame().getMethod().getMethodName();
            System.out.println(name + " " + Math.round(child.getCumulativeWeight()));
            print(child, name + ";");
        }
    }
}
