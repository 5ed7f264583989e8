// Branches that just fit 16 bits, over returns whose probes push them out of reach.
package app;

import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import support.Assembly;

public class FarBranches {
    static void filler(MethodVisitor code, int bytes) {
        for (int i = 0; i < 20; i++) Assembly.returnIfEqual(code, 100 + i);
        Assembly.nops(code, bytes - 20 * 11);
    }

    // The widened branch needs a new frame, for locals and a stack that no frame nearby describes.
    // expect gen.Far.forward 6
    static void forward(MethodVisitor code) {
        Label far = new Label();
        code.visitLdcInsn("text");
        code.visitVarInsn(ASTORE, 1);
        code.visitInsn(DCONST_1);
        code.visitVarInsn(DSTORE, 2);
        code.visitInsn(LCONST_1);
        code.visitVarInsn(ILOAD, 0);
        code.visitJumpInsn(IFLT, far);
        filler(code, 32_767 - 3);
        code.visitLabel(far);
        code.visitInsn(L2I);
        code.visitVarInsn(ALOAD, 1);
        code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "length", "()I", false);
        code.visitInsn(IADD);
        code.visitInsn(IRETURN);
    }

    // expect gen.Far.backward 6
    static void backward(MethodVisitor code) {
        Label start = Assembly.here(code);
        filler(code, 32_768 - 4);
        code.visitIincInsn(0, 1);
        code.visitVarInsn(ILOAD, 0);
        code.visitJumpInsn(IFLT, start);
        Assembly.returnAbs(code);
    }

    // expect gen.Far.jump 6
    static void jump(MethodVisitor code) {
        Label near = new Label(), far = new Label();
        code.visitVarInsn(ILOAD, 0);
        code.visitJumpInsn(IFGE, near);
        code.visitJumpInsn(GOTO, far);
        code.visitLabel(near);
        filler(code, 32_767 - 3);
        code.visitLabel(far);
        Assembly.returnAbs(code);
    }

    public static void main(String[] args) throws Exception {
        for (int version : new int[] {V1_5, V1_8}) {
            Assembly type = new Assembly("gen/Far", version);
            type.function("forward", FarBranches::forward);
            type.function("backward", FarBranches::backward);
            type.function("jump", FarBranches::jump);
            for (String name : new String[] {"forward", "backward", "jump"}) type.print(name, -3, 7, 110);
        }
    }
}
