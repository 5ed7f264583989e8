package org.junit.jupiter.api.extension;

import java.lang.reflect.Executable;

/** Stands for JUnit's type of this name while the extension is compiled. It is not packed. */
public interface ReflectiveInvocationContext<T extends Executable> {}
