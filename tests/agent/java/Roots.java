import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Works under each kind of frame that can be the root of a stack. */
public class Roots {
    static volatile long sink;

    static class Failing extends Thread {
        @Override
        public void run() {
            burn();
            throw new IllegalStateException();
        }
    }

    static {
        burn();
    }

    static void burn() {
        ThreadMXBean clocks = ManagementFactory.getThreadMXBean();
        long end = clocks.getCurrentThreadCpuTime() + 100_000_000;
        while (clocks.getCurrentThreadCpuTime() < end) {
            for (int i = 0; i < 10_000; i++) {
                sink++;
            }
        }
    }

    public static void main(String[] args) {
        burn();
        Thread thread = new Failing();
        thread.setUncaughtExceptionHandler((failed, failure) -> burn());
        thread.start();
    }
}
