// An `ldc` that runs a bootstrap method, once: a method without any invoke instruction can still call.
// jdk 11
package app;

import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import support.Assembly;

public class DynamicConstants {
    // expect bootstrap 1
    // edge gen.Constant.get bootstrap 1
    public static long bootstrap(MethodHandles.Lookup lookup, String name, Class<?> type) {
        return name.length();
    }

    public static void main(String[] args) throws Exception {
        String descriptor = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;)J";
        Handle bootstrap = new Handle(H_INVOKESTATIC, "app/DynamicConstants", "bootstrap", descriptor, false);
        Assembly type = new Assembly("gen/Constant", V11);
        // expect gen.Constant.get 3
        type.function("get", code -> {
            code.visitLdcInsn(new ConstantDynamic("answer", "J", bootstrap));
            code.visitInsn(L2I);
            code.visitInsn(IRETURN);
        });
        type.print("get", 1, 2, 3);
    }
}
