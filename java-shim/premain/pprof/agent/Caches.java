package pprof.agent;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.LinkedHashSet;
import java.util.Set;

/** The directories where no other user can swap a library. The rules are those of {@code pprof-jvm agent-path}. */
final class Caches {
    private static final int WRITABLE_BY_OTHERS = 0022;
    private static final int EXECUTABLE = 0100;
    private static final int STICKY = 01000;

    private final int user;
    /** Whether those that others can write to will do, such as Kubernetes' emptyDir. They need an {@link OpenFile}. */
    final boolean areOpen;

    Caches(int user, boolean areOpen) {
        this.user = user;
        this.areOpen = areOpen;
    }

    /** The places to try, best first. */
    Set<File> candidates() {
        Set<File> all = new LinkedHashSet<>();
        String home = System.getenv("HOME");
        add(all, System.getenv("XDG_CACHE_HOME"), "pprof-jvm");
        add(all, home != null && new File(home).isDirectory() ? home : null, ".cache/pprof-jvm");
        for (String shared : new String[] {System.getenv("TMPDIR"), System.getProperty("java.io.tmpdir"), "/tmp", "/var/tmp"}) {
            add(all, shared, "pprof-jvm-" + Integer.toUnsignedString(user));
        }
        return all;
    }

    private static void add(Set<File> all, String parent, String name) {
        if (parent != null && new File(parent).isAbsolute()) {
            all.add(new File(parent, name));
        }
    }

    /** Makes the directory if need be, and returns its real path. */
    Path prepare(Path directory) throws IOException, Refusal {
        Path existing = directory;
        while (!Files.exists(existing)) {
            existing = existing.getParent();
        }
        if (!existing.equals(directory)) {
            // Checked first too, so that root leaves nothing in the home of the user who ran sudo.
            trusted(existing);
            Files.createDirectories(directory, mode("rwxr-xr-x"));
        }
        return trusted(directory);
    }

    /** Whether this is a plain file that the user can execute, and only the user can change. */
    boolean isOwnProgram(Path file) throws IOException {
        return Files.isRegularFile(file) && stat(file, "unix:uid") == user
                && (stat(file, "unix:mode") & (WRITABLE_BY_OTHERS | EXECUTABLE)) == EXECUTABLE;
    }

    static FileAttribute<?> mode(String permissions) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
    }

    /** The real path of a directory, if no other user can rename it or anything above it. */
    private Path trusted(Path directory) throws IOException, Refusal {
        Path real = directory.toRealPath();
        // In a user namespace, the system's directories do not belong to uid 0.
        int system = stat(Paths.get("/"), "unix:uid");
        for (Path path = real; path != null; path = path.getParent()) {
            int owner = stat(path, "unix:uid");
            int mode = stat(path, "unix:mode");
            if (owner != 0 && owner != user && owner != system) {
                throw new Refusal(path + " belongs to another user");
            }
            if (!areOpen && (mode & WRITABLE_BY_OTHERS) != 0 && (mode & STICKY) == 0) {
                throw new Refusal("other users can write to " + path);
            }
        }
        return real;
    }

    private static int stat(Path path, String attribute) throws IOException {
        return (Integer) Files.getAttribute(path, attribute);
    }
}
