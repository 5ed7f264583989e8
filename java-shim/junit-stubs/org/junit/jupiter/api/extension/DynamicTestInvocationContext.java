package org.junit.jupiter.api.extension;

/** Stands for JUnit's type of this name while the extension is compiled. It is not packed. */
public interface DynamicTestInvocationContext {}
