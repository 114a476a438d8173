/** Spends 75% of its CPU time in heavy and 25% in light. Arguments: seconds, mode. */
public class Split {
    static volatile long sink;

    // Each body is one long chain of dependent steps, so its time cannot overlap with the other's.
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

    static void work(double seconds, int heavySteps, int lightSteps) {
        java.lang.management.ThreadMXBean clock =
                java.lang.management.ManagementFactory.getThreadMXBean();
        long end = clock.getCurrentThreadCpuTime() + (long) (seconds * 1e9);
        long x = 1;
        while (clock.getCurrentThreadCpuTime() < end) {
            for (int i = 0; i < 200; i++) {
                x = round(x, heavySteps, lightSteps);
            }
        }
        sink = x;
    }

    public static void main(String[] args) throws Exception {
        double seconds = Double.parseDouble(args[0]);
        if (args.length > 1 && args[1].equals("threads")) {
            Thread[] threads = new Thread[4];
            for (int i = 0; i < threads.length; i++) {
                int heavySteps = i < 3 ? 4000 : 0;
                threads[i] = new Thread(() -> work(seconds / 4, heavySteps, 4000 - heavySteps));
                threads[i].setName("worker-" + i);
                threads[i].start();
            }
            for (Thread thread : threads) {
                thread.join();
            }
        } else {
            work(seconds, 3000, 1000);
        }
    }
}
