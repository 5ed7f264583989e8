// Both kinds of switch at each alignment, after none to three returns that each gain a probe.
// expect gen.Switches.table* 96
// expect gen.Switches.lookup* 96
package app;

import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import support.Assembly;

public class SwitchPadding {
    static void emit(MethodVisitor code, boolean table, int nops, int returns) {
        Label start = Assembly.here(code), one = new Label(), again = new Label(), other = new Label();
        for (int i = 0; i < returns; i++) Assembly.returnIfEqual(code, 100 + i);
        Assembly.nops(code, nops);
        code.visitVarInsn(ILOAD, 0);
        if (table) {
            code.visitTableSwitchInsn(1, 2, other, one, again);
        } else {
            code.visitLookupSwitchInsn(other, new int[] {1, 2}, new Label[] {one, again});
        }
        code.visitLabel(one);
        code.visitInsn(ICONST_M1);
        code.visitInsn(IRETURN);
        code.visitLabel(again);
        code.visitIincInsn(0, 40);
        code.visitInsn(ICONST_0);
        code.visitLookupSwitchInsn(start, new int[0], new Label[0]);
        code.visitLabel(other);
        Assembly.returnAbs(code);
    }

    public static void main(String[] args) throws Exception {
        Assembly type = new Assembly("gen/Switches", V1_8);
        for (int i = 0; i < 16; i++) {
            int nops = i % 4, returns = i / 4;
            type.function("table" + i, code -> emit(code, true, nops, returns));
            type.function("lookup" + i, code -> emit(code, false, nops, returns));
        }
        for (int i = 0; i < 16; i++) {
            type.print("table" + i, -5, 0, 1, 2, 3, 100);
            type.print("lookup" + i, -5, 0, 1, 2, 3, 100);
        }
    }
}
