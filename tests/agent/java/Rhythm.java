import java.lang.management.ManagementFactory;
import java.util.function.LongSupplier;

/**
 * Changes between first() and second() for two seconds, each time after MICROS on a clock.
 * Arguments: "cpu" or "wall", and MICROS. Prints the share of the wall time spent in first(), which
 * is not a half where the scheduler takes the core away in step with it.
 */
public class Rhythm {
    static LongSupplier clock;
    static volatile long sink;

    static void spin(long end) {
        while (clock.getAsLong() < end) {
            for (int i = 0; i < 500; i++) {
                sink++;
            }
        }
    }

    static void first(long end) {
        spin(end);
    }

    static void second(long end) {
        spin(end);
    }

    public static void main(String[] args) {
        clock = args[0].equals("cpu") ? ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime
                                      : System::nanoTime;
        long step = Long.parseLong(args[1]) * 1000, start = clock.getAsLong();
        long inFirst = 0, began = System.nanoTime();
        for (long time = start; time < start + 2_000_000_000L; time += 2 * step) {
            long before = System.nanoTime();
            first(time + step);
            inFirst += System.nanoTime() - before;
            second(time + 2 * step);
        }
        System.out.println((double)inFirst / (System.nanoTime() - began));
    }
}
