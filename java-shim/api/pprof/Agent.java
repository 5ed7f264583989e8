package pprof;

import java.lang.reflect.Method;
import java.util.StringJoiner;

/** Sends requests to the agent as JSON. It is reached by reflection, so this jar works without it. */
final class Agent {
    private static volatile Method control;

    private Agent() {}

    /** Looks again each time, as the agent can be attached at any moment. */
    static boolean isLoaded() {
        if (control == null) {
            try {
                control = Class.forName("java.lang.PprofProbe", true, null).getMethod("control", String.class);
            } catch (ClassNotFoundException | NoSuchMethodException absent) {
                return false;
            }
        }
        return true;
    }

    static Reply status() {
        return send("status", "");
    }

    static void start(Long intervalNanos) {
        send("start", ",\"interval_ns\":" + intervalNanos);
    }

    static void stop() {
        send("stop", "");
    }

    static void reset() {
        send("reset", "");
    }

    static void dump(String[] files) {
        StringJoiner list = new StringJoiner(",", "[", "]");
        for (String file : files) {
            list.add(quoted(file));
        }
        send("dump", ",\"reset\":false,\"files\":" + list);
    }

    private static Reply send(String verb, String arguments) {
        try {
            return new Reply((String) control.invoke(null, "{\"do\":\"" + verb + "\"" + arguments + "}"));
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("pprof-jvm: cannot reach the agent", failure);
        }
    }

    /** Only ASCII, so the JVM's modified UTF-8 is no concern. */
    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                json.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
            } else {
                json.append(c);
            }
        }
        return json.append('"').toString();
    }
}
