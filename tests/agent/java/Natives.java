import java.io.DataInputStream;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Random;
import java.util.zip.Deflater;

/**
 * Time in native code. The arguments name what to do, each for 0.3 s of CPU time. -Dlibrary names
 * the build of jni/natives.c.
 */
public class Natives {
    static final long NANOS = 300_000_000;
    static volatile Object garbage;
    static int copies;

    /** `how` chooses among the ways that natives.c lists. */
    static native void work(String how, long nanos);

    static long cpuTime() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    static void compress() {
        byte[] input = new byte[1 << 16], output = new byte[1 << 17];
        new Random(1).nextBytes(input);
        Deflater deflater = new Deflater();
        for (long end = cpuTime() + NANOS; cpuTime() < end; deflater.reset()) {
            deflater.setInput(input);
            deflater.finish();
            deflater.deflate(output);
        }
    }

    static void allocate() {
        for (long end = cpuTime() + NANOS; cpuTime() < end;) {
            for (int i = 0; i < 1000; i++) {
                garbage = new int[8][8][8];
            }
        }
    }

    /** Loads a copy of the library and deletes it, as programs do with one from their jar. */
    public static void unpackAndWork(String name, long nanos) throws Exception {
        Path copy = Paths.get(name).toAbsolutePath();
        Files.copy(Paths.get(System.getProperty("library")), copy);
        System.load(copy.toString());
        Files.delete(copy);
        work("nested", nanos);
        work("thread", nanos);
    }

    static class Loader extends ClassLoader {
        Class<?> defineNatives() throws Exception {
            try (InputStream in = Natives.class.getResourceAsStream("Natives.class")) {
                byte[] bytes = new byte[in.available()];
                new DataInputStream(in).readFully(bytes);
                return defineClass("Natives", bytes, 0, bytes.length);
            }
        }
    }

    /** The JVM unloads a library after the class loader that loaded it. */
    static void loadAndUnload() throws Exception {
        for (int i = 0; i < 4; i++) {
            String name = ManagementFactory.getRuntimeMXBean().getName() + "-" + ++copies + ".so";
            new Loader()
                .defineNatives()
                .getMethod("unpackAndWork", String.class, long.class)
                .invoke(null, name, 5_000_000L);
        }
        System.gc();
    }

    public static void main(String[] args) throws Exception {
        if (System.getProperty("library") != null) {
            unpackAndWork("unpacked.so", 0);
            Thread.sleep(300);
        }
        for (String how : args) {
            if (how.equals("compress")) {
                compress();
            } else if (how.equals("allocate")) {
                allocate();
            } else {
                work(how, NANOS);
            }
        }
    }
}
