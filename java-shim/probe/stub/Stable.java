package stub;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Stands for the JDK's annotation of this name. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Stable {}
