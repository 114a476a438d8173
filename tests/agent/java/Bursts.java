import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Work in bursts that are shorter than a tick. Prints the CPU nanoseconds of first() and second().
 *
 * "pool ROUNDS": main does first(), and one of 500 waiting threads second(). "short ROUNDS": a new
 * thread does both.
 */
public class Bursts {
    static final ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    static final AtomicLong firstNanos = new AtomicLong(), secondNanos = new AtomicLong();
    static volatile long sink;

    static long burn(int steps) {
        long start = clock.getCurrentThreadCpuTime(), x = sink;
        for (int i = 0; i < steps; i++) {
            x = (x ^ (x >>> 29)) * 0x9E3779B97F4A7C15L + 1;
        }
        sink = x;
        return clock.getCurrentThreadCpuTime() - start;
    }

    static void first(int steps) {
        firstNanos.addAndGet(burn(steps));
    }

    static void second(int steps) {
        secondNanos.addAndGet(burn(steps));
    }

    static void pool(int rounds) throws InterruptedException {
        Semaphore requests = new Semaphore(0), answers = new Semaphore(0);
        Runnable serve = () -> {
            while (true) {
                requests.acquireUninterruptibly();
                second(300_000);
                answers.release();
            }
        };
        for (int i = 0; i < 500; i++) {
            Thread worker = new Thread(serve, "pool");
            worker.setDaemon(true);
            worker.start();
        }
        for (int i = 0; i < rounds; i++) {
            requests.release();
            first(300_000);
            answers.acquire();
        }
    }

    static void shortThreads(int rounds) throws InterruptedException {
        Runnable both = () -> {
            first(600_000);
            second(600_000);
        };
        for (int i = 0; i < rounds; i++) {
            Thread task = new Thread(both, "task");
            task.start();
            task.join();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 300; i++) {
            burn(20_000);
        }
        if (args[0].equals("pool")) {
            pool(Integer.parseInt(args[1]));
        } else {
            shortThreads(Integer.parseInt(args[1]));
        }
        System.out.println(firstNanos + " " + secondNanos);
    }
}
