package org.junit.jupiter.api.extension;

import java.lang.reflect.AnnotatedElement;
import java.util.Optional;

/** Stands for JUnit's type of this name while the extension is compiled. It is not packed. */
public interface ExtensionContext {
    Optional<ExtensionContext> getParent();

    Optional<AnnotatedElement> getElement();
}
