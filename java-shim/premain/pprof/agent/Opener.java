package pprof.agent;

import java.lang.reflect.Method;
import java.util.function.Consumer;

/** Makes a method accessible. It works only in the loader that {@link BootLibraries} gives it. Not an API. */
public final class Opener implements Consumer<Method> {
    @Override
    public void accept(Method method) {
        method.setAccessible(true);
    }
}
