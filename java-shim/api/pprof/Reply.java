package pprof;

/** The agent's answer, in compact JSON: {@code {"Ok":{"name":value}}} or {@code {"Err":"message"}}. */
final class Reply {
    private static final String REFUSAL = "{\"Err\":\"";

    private final String json;

    /** Throws the agent's message if it refused. */
    Reply(String json) {
        if (json.startsWith(REFUSAL)) {
            String message = unescaped(json.substring(REFUSAL.length(), json.lastIndexOf('"')));
            throw new IllegalStateException("pprof-jvm: " + message);
        }
        this.json = json;
    }

    boolean is(String name) {
        return Boolean.parseBoolean(value(name));
    }

    long number(String name) {
        return Long.parseLong(value(name));
    }

    private String value(String name) {
        String key = "\"" + name + "\":";
        int at = json.indexOf(key);
        if (at < 0) {
            throw new IllegalStateException("pprof-jvm: the agent is of another version; write this jar anew");
        }
        int start = at + key.length();
        int end = start;
        while (Character.isLetterOrDigit(json.charAt(end))) {
            end++;
        }
        return json.substring(start, end);
    }

    private static String unescaped(String text) {
        StringBuilder plain = new StringBuilder();
        for (int at = 0; at < text.length(); at++) {
            char c = text.charAt(at);
            if (c == '\\') {
                c = text.charAt(++at);
                int named = "bfnrt".indexOf(c);
                if (named >= 0) {
                    c = "\b\f\n\r\t".charAt(named);
                } else if (c == 'u') {
                    c = (char) Integer.parseInt(text.substring(at + 1, at + 5), 16);
                    at += 4;
                }
            }
            plain.append(c);
        }
        return plain.toString();
    }
}
