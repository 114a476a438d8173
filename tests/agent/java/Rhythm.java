import java.lang.management.ManagementFactory;
import java.util.function.LongSupplier;

/**
 * Changes between first() and second() for two seconds, each time after MICROS on a clock.
 * Arguments: "cpu" or "wall", and MICROS.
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
        for (long time = start; time < start + 2_000_000_000L; time += 2 * step) {
            first(time + step);
            second(time + 2 * step);
        }
    }
}
