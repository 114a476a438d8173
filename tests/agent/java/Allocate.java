import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/**
 * Allocates, and prints what the JVM counted for each method. Arguments: "sizes", "mixed",
 * "leak" or "late-leak"; and MiB for each method.
 */
public class Allocate {
    static final com.sun.management.ThreadMXBean THREADS =
        (com.sun.management.ThreadMXBean)ManagementFactory.getThreadMXBean();
    static final List<Object> KEPT = new ArrayList<>();
    static volatile Object sink;

    static void small(long bytes) {
        for (long i = 0; i < bytes / 256; i++) {
            sink = new int[60];
        }
    }

    static void medium(long bytes) {
        for (long i = 0; i < bytes >> 15; i++) {
            sink = new char[1 << 14];
        }
    }

    static void large(long bytes) {
        for (long i = 0; i < bytes >> 19; i++) {
            sink = new long[1 << 16];
        }
    }

    static void keep(long bytes) {
        for (long i = 0; i < bytes >> 10; i++) {
            KEPT.add(new byte[1008]);
        }
    }

    static void hoard(long bytes) {
        for (long i = 0; i < bytes >> 20; i++) {
            KEPT.add(new byte[1 << 20]);
        }
    }

    static long count(Runnable work) {
        long id = Thread.currentThread().getId(), before = THREADS.getThreadAllocatedBytes(id);
        work.run();
        return THREADS.getThreadAllocatedBytes(id) - before;
    }

    public static void main(String[] args) {
        long bytes = Long.parseLong(args[1]) << 20, small = 0, medium = 0, large = 0, kept = 0;
        long hoarded = 0;
        if (args[0].equals("leak")) {
            for (int i = 0; i < 8; i++) {
                kept += count(() -> keep(bytes / 8));
                hoarded += count(() -> hoard(bytes / 8));
                large += count(() -> large(bytes));
                small += count(() -> small(bytes));
            }
            small += count(() -> small(bytes * 4));
        } else if (args[0].equals("late-leak")) {
            small = count(() -> small(bytes));
            System.gc();
            kept = count(() -> keep(bytes));
            hoarded = count(() -> hoard(bytes));
            if (!Boolean.getBoolean("uncollected")) {
                System.gc();
            }
        } else if (args[0].equals("mixed")) {
            for (long done = 0; done < bytes; done += 1 << 19) {
                small += count(() -> small(1 << 19));
                large += count(() -> large(1 << 19));
            }
        } else {
            small = count(() -> small(bytes));
            medium = count(() -> medium(bytes));
            large = count(() -> large(bytes));
        }
        System.out.printf("small %d medium %d large %d keep %d hoard %d%n", small, medium, large,
                          kept, hoarded);
    }
}
