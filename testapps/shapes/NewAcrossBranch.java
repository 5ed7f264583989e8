// A stack map frame names an uninitialised object by the offset of its `new`, which probes move.
package app;

import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import support.Assembly;

public class NewAcrossBranch {
    // expect atStart 10
    static Object atStart(int n) {
        return new StringBuilder(n % 2 == 0 ? "even" : "odd");
    }

    // expect nested 10
    static Object nested(int n) {
        if (n == 0) return "none";
        return new String(n > 5 ? new StringBuilder(n > 7 ? "huge" : "big") : new StringBuilder("small"));
    }

    // The `new` is the first instruction of a catch block, and the object waits in a local.
    // expect gen.Waiting.inHandler 2
    static void inHandler(MethodVisitor code) {
        Label start = new Label(), handler = new Label(), join = new Label();
        code.visitTryCatchBlock(start, handler, handler, "java/lang/NullPointerException");
        code.visitLabel(start);
        code.visitInsn(ACONST_NULL);
        code.visitInsn(ATHROW);
        code.visitLabel(handler);
        code.visitTypeInsn(NEW, "java/lang/Object");
        code.visitVarInsn(ASTORE, 1);
        code.visitVarInsn(ILOAD, 0);
        code.visitJumpInsn(IFEQ, join);
        code.visitIincInsn(0, 10);
        code.visitLabel(join);
        code.visitVarInsn(ALOAD, 1);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        Assembly.returnAbs(code);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 10; i++) System.out.println(atStart(i) + " " + nested(i));
        Assembly type = new Assembly("gen/Waiting", V1_8);
        type.function("inHandler", NewAcrossBranch::inHandler);
        type.print("inHandler", 0, 1);
    }
}
