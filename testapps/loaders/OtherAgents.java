// Other agents rewrite the same class before and after ours, and one feeds our own output back to us.
// jvm -javaagent:{premain}=before {pprof} -javaagent:{premain}=after
// unjudged since it works on our output
// agentpath only since it counts the start of an earlier Java agent
package app;

import static org.objectweb.asm.Opcodes.*;

import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

public class OtherAgents {
    static Instrumentation instrumentation;
    static byte[] lastSeen;
    static int notices;

    static class Target {
        // expect $Target.work 300
        static int work(int n) {
            try {
                return 100 / (n % 10);
            } catch (ArithmeticException e) {
                return Integer.signum(n);
            }
        }
    }

    /** Makes each method of the target call {@code notice} first. */
    static class Noticer implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
            if (!"app/OtherAgents$Target".equals(name)) return null;
            ClassWriter writer = new ClassWriter(0);
            new ClassReader(bytes).accept(new ClassVisitor(ASM9, writer) {
                @Override
                public MethodVisitor visitMethod(int access, String method, String type, String generic, String[] throwing) {
                    return new MethodVisitor(ASM9, super.visitMethod(access, method, type, generic, throwing)) {
                        @Override
                        public void visitCode() {
                            super.visitCode();
                            visitMethodInsn(INVOKESTATIC, "app/OtherAgents", "notice", "()V", false);
                        }
                    };
                }
            }, ClassReader.EXPAND_FRAMES);
            return lastSeen = writer.toByteArray();
        }
    }

    // expect premain 2
    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        given.addTransformer(new Noticer(), true);
    }

    // Two agents, in three rounds; in the last, their earlier calls are still there.
    // expect notice 800
    public static void notice() {
        notices++;
    }

    static void use() {
        int sum = 0;
        for (int i = 0; i < 100; i++) sum += Target.work(i);
        System.out.println(sum + " " + notices);
    }

    public static void main(String[] args) throws Exception {
        use();
        instrumentation.retransformClasses(Target.class);
        use();
        instrumentation.redefineClasses(new ClassDefinition(Target.class, lastSeen));
        use();
    }
}
