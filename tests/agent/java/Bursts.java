import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.Selector;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Work in bursts that are shorter than a tick. Prints the CPU nanoseconds of first() and second().
 *
 * "pool ROUNDS": main does first(), and one of 500 waiting threads second(). "short ROUNDS": a new
 * thread does both. "sleep", "wait", "socket" and "selector": a thread does both after each such
 * wait.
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

    interface Wait {
        void run() throws Exception;
    }

    static void after(Wait wait, int rounds) throws Exception {
        for (int i = 0; i < rounds; i++) {
            wait.run();
            first(300_000);
            second(300_000);
        }
    }

    static synchronized void waitOnMonitor() throws InterruptedException {
        Bursts.class.wait(1);
    }

    static void afterAnswers(int rounds) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
             Socket near = new Socket(server.getInetAddress(), server.getLocalPort());
             Socket far = server.accept()) {
            Thread echo = new Thread(() -> {
                try {
                    for (int i = 0; i < rounds; i++) {
                        int asked = far.getInputStream().read();
                        Thread.sleep(1);
                        far.getOutputStream().write(asked);
                    }
                } catch (IOException | InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            });
            echo.start();
            after(() -> {
                near.getOutputStream().write(1);
                near.getInputStream().read();
            }, rounds);
        }
    }

    static void warmUp() {
        for (int i = 0; i < 300; i++) {
            burn(20_000);
        }
    }

    public static void main(String[] args) throws Exception {
        warmUp();
        int rounds = Integer.parseInt(args[1]);
        if (args[0].equals("pool")) {
            pool(rounds);
        } else if (args[0].equals("short")) {
            shortThreads(rounds);
        } else if (args[0].equals("sleep")) {
            after(() -> Thread.sleep(1), rounds);
        } else if (args[0].equals("wait")) {
            after(Bursts::waitOnMonitor, rounds);
        } else if (args[0].equals("selector")) {
            Selector selector = Selector.open();
            after(() -> selector.select(1), rounds);
        } else {
            afterAnswers(rounds);
        }
        System.out.println(firstNanos + " " + secondNanos);
    }
}
