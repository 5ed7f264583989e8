package support;

import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/** Builds a class that javac cannot make. From version 51 on it gets stack map frames. */
public final class Assembly {
    public final ClassWriter writer;
    public final String name;
    private Class<?> loaded;

    public Assembly(String name, int version) {
        this.name = name;
        writer = new ClassWriter((version & 0xffff) >= V1_7 ? ClassWriter.COMPUTE_FRAMES : ClassWriter.COMPUTE_MAXS);
        writer.visit(version, ACC_PUBLIC | ACC_SUPER, name, null, "java/lang/Object", null);
    }

    public void method(int access, String method, String descriptor, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(access, method, descriptor, null, null);
        code.visitCode();
        body.accept(code);
        code.visitMaxs(0, 0);
        code.visitEnd();
    }

    /** Adds {@code static int method(int)}. */
    public void function(String method, Consumer<MethodVisitor> body) {
        method(ACC_PUBLIC | ACC_STATIC, method, "(I)I", body);
    }

    public Class<?> load() {
        if (loaded == null) loaded = new BytesLoader().define(writer.toByteArray());
        return loaded;
    }

    /** Calls a function with each argument, and prints what it returns or throws. */
    public void print(String method, int... arguments) throws ReflectiveOperationException {
        for (int argument : arguments) {
            try {
                System.out.println(load().getMethod(method, int.class).invoke(null, argument));
            } catch (InvocationTargetException e) {
                if (e.getCause() instanceof LinkageError) throw e;
                System.out.println(e.getCause().getClass());
            }
        }
    }

    public static void nops(MethodVisitor code, int count) {
        for (int i = 0; i < count; i++) code.visitInsn(NOP);
    }

    public static Label here(MethodVisitor code) {
        Label label = new Label();
        code.visitLabel(label);
        return label;
    }

    /** Five bytes that return the absolute value of the argument. The call makes the method no trivial leaf. */
    public static void returnAbs(MethodVisitor code) {
        code.visitVarInsn(ILOAD, 0);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/Math", "abs", "(I)I", false);
        code.visitInsn(IRETURN);
    }

    /** Eleven bytes that return {@code value} if it is the argument. */
    public static void returnIfEqual(MethodVisitor code, int value) {
        Label other = new Label();
        code.visitVarInsn(ILOAD, 0);
        code.visitIntInsn(SIPUSH, value);
        code.visitJumpInsn(IF_ICMPNE, other);
        code.visitIntInsn(SIPUSH, value);
        code.visitInsn(IRETURN);
        code.visitLabel(other);
    }
}
