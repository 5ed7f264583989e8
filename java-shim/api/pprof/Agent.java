package pprof;

import java.util.StringJoiner;

/**
 * Sends requests to the agent as JSON.
 *
 * <p>The API calls {@code PprofProbe} only once it is known to be loaded, so this jar works without it. Reflection would
 * wrap a {@code StackOverflowError}, and could meet one in the JDK's initialisers.
 */
final class Agent {
    private static volatile boolean isLoaded;

    private Agent() {}

    /** Looks again each time, as the agent can be attached at any moment. */
    static boolean isLoaded() {
        if (!isLoaded) {
            try {
                Class.forName("java.lang.PprofProbe", true, null);
            } catch (ClassNotFoundException absent) {
                return false;
            }
            isLoaded = true;
        }
        return true;
    }

    /** Every request begins with this one. */
    static Reply status() {
        PprofProbe.requireStack();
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
        return new Reply(PprofProbe.control("{\"do\":\"" + verb + "\"" + arguments + "}"));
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
