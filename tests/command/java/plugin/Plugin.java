package plugin;

public final class Plugin {
    public static void run() {}
}
