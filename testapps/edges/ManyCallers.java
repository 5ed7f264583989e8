// One method with 3,000 callers, each with its own count, on two threads.
// expect gen.Callers.target 11998
// edge gen.Callers.from0 gen.Callers.target 2
// edge gen.Callers.from1501 gen.Callers.target 4
// edge gen.Callers.from2996 gen.Callers.target 6
// edge gen.Callers.from* gen.Callers.target 11998
package app;

import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.MethodVisitor;
import support.Assembly;
import support.Work;

public class ManyCallers {
    static void call(MethodVisitor code, String method) {
        code.visitVarInsn(ILOAD, 0);
        code.visitMethodInsn(INVOKESTATIC, "gen/Callers", method, "(I)I", false);
        code.visitInsn(POP);
    }

    public static void main(String[] args) throws Exception {
        Assembly type = new Assembly("gen/Callers", V1_8);
        type.function("target", Assembly::returnAbs);
        for (int i = 0; i < 3000; i++) {
            int calls = i == 2999 ? 2 : 1 + i % 3;
            type.function("from" + i, code -> {
                for (int n = 0; n < calls; n++) call(code, "target");
                Assembly.returnAbs(code);
            });
        }
        type.function("all", code -> {
            for (int i = 0; i < 3000; i++) call(code, "from" + i);
            Assembly.returnAbs(code);
        });
        type.print("all", -1);
        Work.runAll(new Thread(() -> {
            try {
                type.print("all", -2);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }));
    }
}
