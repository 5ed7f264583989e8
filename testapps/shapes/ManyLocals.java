// The probe's own local lies on either side of 255, past which a load or a store is `wide`.
package app;

import static org.objectweb.asm.Opcodes.*;

import java.util.Collections;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import support.Assembly;

public class ManyLocals {
    static void useLocals(MethodVisitor code, int count) {
        Label join = new Label();
        code.visitVarInsn(ILOAD, 0);
        code.visitInsn(I2L);
        code.visitVarInsn(LSTORE, count - 2);
        code.visitVarInsn(ILOAD, 0);
        code.visitJumpInsn(IFEQ, join);
        code.visitIincInsn(0, 1000);
        code.visitLabel(join);
        code.visitVarInsn(LLOAD, count - 2);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/Long", "signum", "(J)I", false);
        code.visitInsn(IRETURN);
    }

    public static void main(String[] args) throws Exception {
        Assembly type = new Assembly("gen/Locals", V1_8);
        // expect gen.Locals.with25* 10
        // expect gen.Locals.with5000 2
        // The last has no room for another local, and is counted all the same.
        // expect gen.Locals.with65535 2
        int[] counts = {253, 254, 255, 256, 257, 5000, 65_535};
        for (int count : counts) type.function("with" + count, code -> useLocals(code, count));
        // expect gen.Locals.parameters 2
        String descriptor = "(" + String.join("", Collections.nCopies(255, "I")) + ")I";
        type.method(ACC_STATIC, "parameters", descriptor, Assembly::returnAbs);
        type.function("passAll", code -> {
            for (int i = 0; i < 255; i++) code.visitVarInsn(ILOAD, 0);
            code.visitMethodInsn(INVOKESTATIC, type.name, "parameters", descriptor, false);
            code.visitInsn(IRETURN);
        });
        for (int count : counts) type.print("with" + count, 0, -9);
        type.print("passAll", 0, -9);
    }
}
