package judge;

import java.io.InputStream;
import java.util.*;
import java.util.zip.*;
import org.objectweb.asm.*;
import org.objectweb.asm.tree.*;

/**
 * Compare ORIGINAL.jar PROBED.jar: reads both with ASM, leaves out the probes, and fails unless every
 * branch, handler, line, variable and type annotation belongs to the same instruction as before.
 */
public final class Compare {
    public static void main(String[] args) throws Exception {
        int compared = 0;
        try (ZipFile original = new ZipFile(args[0]); ZipFile probed = new ZipFile(args[1])) {
            for (ZipEntry entry : Collections.list(probed.entries())) {
                List<MethodNode> before = methods(original.getInputStream(original.getEntry(entry.getName())));
                List<MethodNode> after = methods(probed.getInputStream(entry));
                for (int i = 0; i < before.size(); i++, compared++) {
                    Compare expected = new Compare(before.get(i), Integer.MAX_VALUE);
                    List<String> wanted = expected.facts();
                    List<String> found = new Compare(after.get(i), expected.length).facts();
                    if (!wanted.equals(found)) {
                        throw new AssertionError(entry + " " + before.get(i).name + "\n" + wanted + "\n" + found);
                    }
                }
            }
        }
        System.out.println(compared);
    }

    private static List<MethodNode> methods(InputStream bytes) throws Exception {
        ClassNode node = new ClassNode();
        new ClassReader(bytes).accept(node, ClassReader.SKIP_FRAMES);
        return node.methods;
    }

    private final MethodNode method;
    private final Set<AbstractInsnNode> probes = new HashSet<>();
    /** For each node, how many of the method's own instructions come before it. */
    private final Map<AbstractInsnNode, Integer> places = new HashMap<>();
    private int length;

    private Compare(MethodNode method, int originalLength) {
        this.method = method;
        for (AbstractInsnNode node : method.instructions) {
            if (node instanceof MethodInsnNode && ((MethodInsnNode) node).owner.equals("judge/Hooks")) {
                String hook = ((MethodInsnNode) node).name;
                Collections.addAll(probes, node, node.getPrevious());
                if (hook.equals("enter")) probes.add(node.getNext());
                if (hook.equals("caught")) probes.add(node.getPrevious().getPrevious());
            }
        }
        for (AbstractInsnNode node : method.instructions) {
            places.put(node, length);
            if (length == originalLength) probes.add(node);
            if (node.getOpcode() >= 0 && !probes.contains(node)) length++;
        }
    }

    private List<String> facts() {
        List<String> facts = new ArrayList<>();
        for (AbstractInsnNode node : method.instructions) {
            if (node instanceof LineNumberNode) facts.add(places.get(node) + " line " + ((LineNumberNode) node).line);
            if (node.getOpcode() < 0 || probes.contains(node)) continue;
            facts.add(node.getOpcode() + " " + placesOf(targets(node)) + " " + names(node.visibleTypeAnnotations)
                    + names(node.invisibleTypeAnnotations));
        }
        for (TryCatchBlockNode block : method.tryCatchBlocks) {
            if (probes.contains(block.handler)) continue;
            // A range may have been split, so it is listed an instruction at a time.
            for (int place = places.get(block.start); place < places.get(block.end); place++) {
                facts.add(place + " catch " + block.type + " " + places.get(block.handler));
            }
            if (block.visibleTypeAnnotations != null) facts.add(places.get(block.start) + " annotated catch");
        }
        if (method.localVariables != null) {
            for (LocalVariableNode local : method.localVariables) {
                facts.add(local.name + local.signature + local.index + placesOf(Arrays.asList(local.start, local.end)));
            }
        }
        if (method.visibleLocalVariableAnnotations != null) {
            for (LocalVariableAnnotationNode local : method.visibleLocalVariableAnnotations) {
                facts.add(local.desc + placesOf(local.start) + placesOf(local.end));
            }
        }
        return facts;
    }

    private static List<LabelNode> targets(AbstractInsnNode node) {
        List<LabelNode> targets = new ArrayList<>();
        if (node instanceof JumpInsnNode) targets.add(((JumpInsnNode) node).label);
        if (node instanceof TableSwitchInsnNode) {
            targets.add(((TableSwitchInsnNode) node).dflt);
            targets.addAll(((TableSwitchInsnNode) node).labels);
        }
        if (node instanceof LookupSwitchInsnNode) {
            targets.add(((LookupSwitchInsnNode) node).dflt);
            targets.addAll(((LookupSwitchInsnNode) node).labels);
        }
        return targets;
    }

    private String placesOf(List<LabelNode> labels) {
        return Arrays.toString(labels.stream().map(places::get).toArray());
    }

    private static String names(List<TypeAnnotationNode> annotations) {
        return annotations == null ? "" : Arrays.toString(annotations.stream().map(it -> it.desc).toArray());
    }
}
