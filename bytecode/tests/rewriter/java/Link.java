package judge;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;

/**
 * Link NAMES [JAR...]: has the JVM verify each class that the file NAMES lists, without initialising
 * it, and prints a line for each: "ok", or what was thrown.
 */
public final class Link {
    public static void main(String[] args) throws Exception {
        URL[] path = new URL[args.length - 1];
        for (int i = 0; i < path.length; i++) path[i] = new File(args[i + 1]).toURI().toURL();
        ClassLoader loader = new URLClassLoader(path);
        StringBuilder verdicts = new StringBuilder();
        for (String name : Files.readAllLines(Paths.get(args[0]))) {
            try {
                // HotSpot links, and so verifies, a class before it reflects on it.
                Class.forName(name.replace('/', '.'), false, loader).getConstructors();
                verdicts.append("ok\n");
            } catch (Throwable failure) {
                verdicts.append(failure.getClass().getSimpleName()).append('\n');
                if (failure instanceof VerifyError) System.err.println(name + ": " + failure);
            }
        }
        System.out.print(verdicts);
    }
}
