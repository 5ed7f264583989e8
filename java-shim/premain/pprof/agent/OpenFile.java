package pprof.agent;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A file by the path of a descriptor of it. That path leads to the same file, whoever renames what. */
final class OpenFile extends File {
    private static final long serialVersionUID = 1;
    /** Never closed: the dynamic linker would take another file with the same descriptor for this one. */
    private static final List<RandomAccessFile> HELD = new ArrayList<>();

    private OpenFile(File link) {
        super(link.getPath());
    }

    static File of(Path real) throws IOException, Refusal {
        HELD.add(new RandomAccessFile(real.toFile(), "r"));
        File[] links = new File("/proc/self/fd").listFiles();
        for (File link : links == null ? new File[0] : links) {
            if (link.isFile() && Files.readSymbolicLink(link.toPath()).equals(real)) {
                return new OpenFile(link);
            }
        }
        throw new Refusal("other users can write to a directory above it");
    }

    /** The JVM loads a library by this path. */
    @Override
    public String getCanonicalPath() {
        return getPath();
    }
}
