// Legal code that obfuscators and other compilers make.
package app;

import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import support.Assembly;

public class OddControlFlow {
    // expect gen.Odd.fullStack 4
    static void fullStack(MethodVisitor code) {
        code.visitInsn(LCONST_1);
        code.visitInsn(ACONST_NULL);
        Assembly.returnAbs(code);
    }

    // expect gen.Odd.deadCode 4
    static void deadCode(MethodVisitor code) {
        Assembly.returnAbs(code);
        Assembly.returnAbs(code);
    }

    // The catch block is also reached by falling into it, and by a jump.
    // expect gen.Odd.sharedHandler 4
    static void sharedHandler(MethodVisitor code) {
        Label start = new Label(), handler = new Label();
        code.visitTryCatchBlock(start, handler, handler, "java/lang/ArithmeticException");
        code.visitLabel(start);
        code.visitInsn(ACONST_NULL);
        code.visitInsn(ICONST_1);
        code.visitVarInsn(ILOAD, 0);
        code.visitInsn(IDIV);
        code.visitJumpInsn(IFLT, handler);
        code.visitLabel(handler);
        code.visitInsn(POP);
        Assembly.returnAbs(code);
    }

    // The catch block guards itself, and the return too.
    // expect gen.Odd.ownHandler 4
    static void ownHandler(MethodVisitor code) {
        Label start = new Label(), handler = new Label(), done = new Label(), end = new Label();
        code.visitTryCatchBlock(start, end, handler, "java/lang/NullPointerException");
        code.visitLabel(start);
        code.visitInsn(ACONST_NULL);
        code.visitInsn(ATHROW);
        code.visitLabel(handler);
        code.visitIincInsn(0, 1);
        code.visitVarInsn(ILOAD, 0);
        code.visitInsn(ICONST_5);
        code.visitJumpInsn(IF_ICMPGE, done);
        code.visitInsn(ATHROW);
        code.visitLabel(done);
        Assembly.returnAbs(code);
        code.visitLabel(end);
    }

    // A long takes the place of the argument and of the last local.
    // expect gen.Odd.reusedLocals 4
    static void reusedLocals(MethodVisitor code) {
        Label join = new Label();
        code.visitVarInsn(ILOAD, 0);
        code.visitInsn(DUP);
        code.visitInsn(I2L);
        code.visitVarInsn(LSTORE, 0);
        code.visitJumpInsn(IFEQ, join);
        code.visitInsn(DCONST_0);
        code.visitVarInsn(DSTORE, 0);
        code.visitLabel(join);
        code.visitInsn(ICONST_M1);
        code.visitVarInsn(ISTORE, 0);
        Assembly.returnAbs(code);
    }

    public static void main(String[] args) throws Exception {
        for (int version : new int[] {V1_6, V1_8}) {
            Assembly type = new Assembly("gen/Odd", version);
            type.function("fullStack", OddControlFlow::fullStack);
            type.function("deadCode", OddControlFlow::deadCode);
            type.function("sharedHandler", OddControlFlow::sharedHandler);
            type.function("ownHandler", OddControlFlow::ownHandler);
            type.function("reusedLocals", OddControlFlow::reusedLocals);
            for (String name : new String[] {"fullStack", "deadCode", "sharedHandler", "ownHandler", "reusedLocals"}) {
                type.print(name, 0, -1);
            }
        }
    }
}
