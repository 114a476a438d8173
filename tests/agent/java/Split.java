import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Under work, spends 75% of its CPU time in heavy and 25% in light. Arguments: CPU seconds, and
 * "threads" to divide the two among four threads.
 */
public class Split {
    // A round lasts many intervals, so the shares are far more exact than chance would make them.
    static final int STEPS = 100_000_000;
    static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
    static volatile long sink;

    static long heavy(long x, int steps) {
        for (int i = 0; i < steps; i++) {
            x = (x ^ (x >>> 29)) * 0x9E3779B97F4A7C15L;
        }
        return x;
    }

    static long light(long x, int steps) {
        for (int i = 0; i < steps; i++) {
            x = (x ^ (x >>> 29)) * 0x9E3779B97F4A7C15L;
        }
        return x;
    }

    static long round(long x, int heavySteps, int lightSteps) {
        return light(heavy(x, heavySteps), lightSteps);
    }

    static void warmUp() {
        for (int i = 0; i < 50_000; i++) {
            sink += round(i, i % 200, i % 190);
        }
    }

    static void work(double seconds, int heavySteps, int lightSteps) {
        long end = CLOCK.getCurrentThreadCpuTime() + (long)(seconds * 1e9);
        while (CLOCK.getCurrentThreadCpuTime() < end) {
            sink += round(sink | 1, heavySteps, lightSteps);
        }
    }

    public static void main(String[] args) throws Exception {
        double seconds = Double.parseDouble(args[0]);
        warmUp();
        System.out.println("ready");
        if (args.length == 1) {
            work(seconds, STEPS / 4 * 3, STEPS / 4);
            return;
        }
        for (int i = 0; i < 4; i++) {
            int heavySteps = i < 3 ? STEPS / 50 : 0;
            new Thread(() -> work(seconds / 4, heavySteps, STEPS / 50 - heavySteps), "worker-" + i)
                .start();
        }
    }
}
