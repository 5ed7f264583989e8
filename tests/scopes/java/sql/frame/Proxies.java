package frame;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.PreparedStatement;
import java.sql.Statement;

public final class Proxies {
    public static Object repository(Class<?> type, PreparedStatement statement) {
        return of(type, (proxy, method, arguments) -> statement.execute());
    }

    /** Wraps the statements that it returns, too. */
    public static Object around(Class<?> type, Object target) {
        return of(type, (proxy, method, arguments) -> {
            Object result = method.invoke(target, arguments);
            return result instanceof Statement ? around(method.getReturnType(), result) : result;
        });
    }

    private static Object of(Class<?> type, InvocationHandler handler) {
        return Proxy.newProxyInstance(Proxies.class.getClassLoader(), new Class<?>[] {type}, handler);
    }
}
