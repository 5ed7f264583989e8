// `finally` as old compilers made it, with jsr and ret, in each class-file version that allows them.
// expect gen.Old.guarded 18
// expect gen.Old.cleanUp 18
// edge gen.Old.guarded gen.Old.cleanUp 18
package app;

import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import support.Assembly;

public class Subroutines {
    // try { return 100 / n; } finally { cleanUp(n); if (n == 7) return 7; }
    static void guarded(MethodVisitor code) {
        Label start = new Label(), end = new Label(), handler = new Label();
        Label outer = new Label(), inner = new Label();
        code.visitTryCatchBlock(start, end, handler, null);
        code.visitLabel(start);
        code.visitIntInsn(BIPUSH, 100);
        code.visitVarInsn(ILOAD, 0);
        code.visitInsn(IDIV);
        code.visitVarInsn(ISTORE, 1);
        code.visitLabel(end);
        code.visitJumpInsn(JSR, outer);
        code.visitVarInsn(ILOAD, 1);
        code.visitInsn(IRETURN);

        code.visitLabel(handler);
        code.visitVarInsn(ASTORE, 1);
        code.visitJumpInsn(JSR, outer);
        code.visitVarInsn(ALOAD, 1);
        code.visitInsn(ATHROW);

        code.visitLabel(outer);
        code.visitVarInsn(ASTORE, 2);
        code.visitJumpInsn(JSR, inner);
        Assembly.returnIfEqual(code, 7);
        code.visitVarInsn(RET, 2);

        code.visitLabel(inner);
        code.visitVarInsn(ASTORE, 3);
        code.visitVarInsn(ILOAD, 0);
        code.visitMethodInsn(INVOKESTATIC, "gen/Old", "cleanUp", "(I)I", false);
        code.visitInsn(POP);
        code.visitVarInsn(RET, 3);
    }

    public static void main(String[] args) throws Exception {
        for (int version : new int[] {V1_1, V1_2, V1_3, V1_4, V1_5, V1_6}) {
            Assembly type = new Assembly("gen/Old", version);
            type.function("guarded", Subroutines::guarded);
            type.function("cleanUp", Assembly::returnAbs);
            type.print("guarded", 0, 5, 7);
        }
    }
}
