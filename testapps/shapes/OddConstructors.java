// Constructors that the verifier allows and javac never makes, with and without stack map frames.
package app;

import static org.objectweb.asm.Opcodes.*;
import static support.Assembly.here;

import java.util.function.Consumer;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import support.Assembly;

public class OddConstructors {
    static void callSuper(MethodVisitor code, int local) {
        code.visitVarInsn(ALOAD, local);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
    }

    static void divideByArgument(MethodVisitor code) {
        code.visitInsn(ICONST_1);
        code.visitVarInsn(ILOAD, 1);
        code.visitInsn(IDIV);
        code.visitInsn(POP);
    }

    // expect gen.CatchesFirst.<init> 4
    static void catchesFirst(MethodVisitor code) {
        Label start = new Label(), handler = new Label(), after = new Label();
        code.visitTryCatchBlock(start, handler, handler, "java/lang/ArithmeticException");
        code.visitLabel(start);
        divideByArgument(code);
        code.visitJumpInsn(GOTO, after);
        code.visitLabel(handler);
        code.visitInsn(POP);
        code.visitLabel(after);
        callSuper(code, 0);
        code.visitInsn(RETURN);
    }

    // expect gen.TwoSupers.<init> 4
    static void twoSupers(MethodVisitor code) {
        Label second = new Label();
        code.visitVarInsn(ILOAD, 1);
        code.visitJumpInsn(IFEQ, second);
        callSuper(code, 0);
        code.visitInsn(RETURN);
        code.visitLabel(second);
        callSuper(code, 0);
        divideByArgument(code);
        code.visitInsn(RETURN);
    }

    // expect gen.SuperLast.<init> 4
    static void superLast(MethodVisitor code) {
        Label prologue = new Label();
        code.visitJumpInsn(GOTO, prologue);
        Label body = here(code);
        divideByArgument(code);
        code.visitInsn(RETURN);
        code.visitLabel(prologue);
        callSuper(code, 0);
        code.visitJumpInsn(GOTO, body);
    }

    // expect gen.MovesThis.<init> 4
    static void movesThis(MethodVisitor code) {
        code.visitVarInsn(ALOAD, 0);
        code.visitVarInsn(ASTORE, 2);
        code.visitInsn(ICONST_0);
        code.visitVarInsn(ISTORE, 0);
        divideByArgument(code);
        callSuper(code, 2);
        code.visitInsn(RETURN);
    }

    // The first call of Object's constructor is not the one on `this`.
    // expect gen.MakesAnother.<init> 4
    static void makesAnother(MethodVisitor code) {
        code.visitTypeInsn(NEW, "java/lang/Object");
        code.visitVarInsn(ASTORE, 2);
        callSuper(code, 2);
        code.visitTypeInsn(NEW, "java/lang/Object");
        code.visitVarInsn(ASTORE, 2);
        divideByArgument(code);
        callSuper(code, 0);
        callSuper(code, 2);
        code.visitInsn(RETURN);
    }

    // expect gen.NoSuper.<init> 4
    static void noSuper(MethodVisitor code) {
        divideByArgument(code);
        code.visitInsn(ACONST_NULL);
        code.visitInsn(ATHROW);
    }

    static void construct(String name, Consumer<MethodVisitor> constructor) throws Exception {
        for (int version : new int[] {V1_5, V1_8}) {
            Assembly type = new Assembly("gen/" + name, version);
            type.method(ACC_PUBLIC, "<init>", "(I)V", constructor);
            // expect gen.*.make 24
            // edge gen.*.make gen.*.<init> 24
            type.function("make", code -> {
                code.visitTypeInsn(NEW, type.name);
                code.visitVarInsn(ILOAD, 0);
                code.visitMethodInsn(INVOKESPECIAL, type.name, "<init>", "(I)V", false);
                Assembly.returnAbs(code);
            });
            type.print("make", 0, 1);
        }
    }

    public static void main(String[] args) throws Exception {
        construct("CatchesFirst", OddConstructors::catchesFirst);
        construct("TwoSupers", OddConstructors::twoSupers);
        construct("SuperLast", OddConstructors::superLast);
        construct("MovesThis", OddConstructors::movesThis);
        construct("MakesAnother", OddConstructors::makesAnother);
        construct("NoSuper", OddConstructors::noSuper);
    }
}
