package pprof.junit;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Finds a test's limits wherever JUnit finds its own annotations. Of two for one pattern, the nearer holds. */
final class Limits {
    private final Map<String, Long> byPattern = new LinkedHashMap<>();
    private final Set<AnnotatedElement> seen = new HashSet<>();

    private Limits() {}

    /** The contexts lead from a test to its factory, its class, and the classes that run it as a nested one. */
    static Map<String, Long> of(ExtensionContext test) {
        Limits limits = new Limits();
        for (ExtensionContext context = test; context != null; context = context.getParent().orElse(null)) {
            limits.search(context.getElement().orElse(null));
        }
        return limits.byPattern;
    }

    private void search(AnnotatedElement place) {
        if (place == null || !seen.add(place)) {
            return;
        }
        Map<String, Long> own = new LinkedHashMap<>();
        for (MaxCalls max : place.getDeclaredAnnotationsByType(MaxCalls.class)) {
            own.merge(max.to(), max.limit(), Math::min);
        }
        for (NeverCalls never : place.getDeclaredAnnotationsByType(NeverCalls.class)) {
            for (String pattern : never.value()) {
                own.put(pattern, 0L);
            }
        }
        own.forEach(byPattern::putIfAbsent);
        for (Annotation annotation : place.getDeclaredAnnotations()) {
            search(annotation.annotationType());
            // One that is repeated is in a container.
            for (Method element : annotation.annotationType().getDeclaredMethods()) {
                if (element.getName().equals("value") && Annotation[].class.isAssignableFrom(element.getReturnType())) {
                    search(element.getReturnType().getComponentType());
                }
            }
        }
        if (place instanceof Class) {
            search(((Class<?>) place).getSuperclass());
            for (Class<?> implemented : ((Class<?>) place).getInterfaces()) {
                search(implemented);
            }
        }
    }
}
