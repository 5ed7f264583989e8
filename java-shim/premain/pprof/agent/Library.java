package pprof.agent;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.StringJoiner;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The jar's native library for one platform. */
final class Library {
    /** Holds a directory for each platform. */
    private static final String PLATFORMS = "META-INF/pprof-jvm/";
    private static final String FILE_NAME = System.mapLibraryName("pprof");

    private final ZipFile jar;
    private final ZipEntry entry;
    private final String platform;

    private Library(ZipFile jar, ZipEntry entry, String platform) {
        this.jar = jar;
        this.entry = entry;
        this.platform = platform;
    }

    static Library forThisJvm(ZipFile jar) throws IOException, Refusal {
        String platform = Host.platform();
        ZipEntry entry = jar.getEntry(PLATFORMS + platform + "/" + FILE_NAME);
        if (entry != null) {
            return new Library(jar, entry, platform);
        }
        StringJoiner packed = new StringJoiner(", ");
        for (ZipEntry other : Collections.list(jar.entries())) {
            if (other.getName().startsWith(PLATFORMS) && !other.isDirectory()) {
                packed.add(other.getName().substring(PLATFORMS.length()).split("/")[0]);
            }
        }
        throw new Refusal(jar.getName() + " has no agent for " + platform + ", only for " + packed
                + "; use the jar of a release archive, or run `pprof-jvm jar` on this platform");
    }

    /** The library as a file that the JVM can load. It is written once, and a library in use is never replaced. */
    File unpacked() throws IOException, ReflectiveOperationException, Refusal {
        int user = Host.user();
        try {
            return unpackedIn(new Caches(user, false));
        } catch (Refusal noSafePlace) {
            return unpackedIn(new Caches(user, true));
        }
    }

    private File unpackedIn(Caches caches) throws Refusal {
        String build = platform + "-" + entry.getSize() + "-" + Long.toHexString(entry.getCrc());
        StringBuilder failures = new StringBuilder();
        for (File cache : caches.candidates()) {
            String failure;
            try {
                Path file = caches.prepare(cache.toPath().resolve(build)).resolve(FILE_NAME);
                if (Files.isSymbolicLink(file) || !caches.isOwnProgram(file) || !isIntact(file.toFile())) {
                    write(file);
                }
                executable(file);
                File library = caches.areOpen ? OpenFile.of(file) : file.toFile();
                if (!caches.areOpen || caches.isOwnProgram(library.toPath()) && isIntact(library)) {
                    return library;
                }
                failure = "another user replaced the library";
            } catch (AccessDeniedException denial) {
                failure = denial.getFile() + ": Permission denied";
            } catch (IOException | InvalidPathException | Refusal error) {
                failure = error.getMessage();
            }
            failures.append("\n  ").append(cache).append(": ").append(failure);
        }
        throw new Refusal("found no place for the agent library; set XDG_CACHE_HOME to a directory of your own" + failures);
    }

    /** Only the user could have changed the file, so this looks for damage, and need not inflate the original. */
    private boolean isIntact(File file) throws IOException {
        try (InputStream in = new FileInputStream(file)) {
            return file.length() == entry.getSize() && Streams.copy(in, null) == entry.getCrc();
        }
    }

    private void write(Path file) throws IOException, Refusal {
        // Whatever the umask, no other user can open the draft in there.
        Path drafts = Files.createDirectory(file.resolveSibling("draft-" + System.nanoTime()), Caches.mode("rwx------"));
        Path draft = drafts.resolve(FILE_NAME);
        try {
            try (OutputStream out = new FileOutputStream(draft.toFile()); InputStream in = jar.getInputStream(entry)) {
                Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rwxr-xr-x"));
                executable(draft);
                if (Streams.copy(in, out) != entry.getCrc()) {
                    throw new Refusal(jar.getName() + " is damaged");
                }
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
            Files.delete(drafts);
        }
    }

    private static void executable(Path file) throws Refusal {
        if (!file.toFile().canExecute()) {
            throw new Refusal("its file system is mounted noexec");
        }
    }
}
