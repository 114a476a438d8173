import java.util.ArrayDeque;
import java.util.concurrent.locks.LockSupport;

/** Computes, allocates, contends for a monitor and parks, for the milliseconds it is told. */
public final class Work {
    private static final Object MONITOR = new Object();
    private static volatile long sink;
    private static long deadline;

    static long mix(long seed, int rounds) {
        for (int i = 0; i < rounds; i++) {
            seed = seed * 6364136223846793005L + (seed >>> 29);
        }
        return seed;
    }

    static long descend(int depth) {
        return depth == 0 ? mix(sink, 200_000) : descend(depth - 1) + 1;
    }

    static void compute() {
        for (int depth = 0; running(); depth = (depth + 7) % 90) {
            sink += descend(depth);
        }
    }

    static void allocate() {
        ArrayDeque<byte[]> kept = new ArrayDeque<>();
        while (running()) {
            for (int i = 0; i < 100; i++) {
                kept.add(new byte[1000 + i]);
                if (kept.size() > 4000) {
                    kept.poll();
                }
            }
            LockSupport.parkNanos(500_000);
        }
    }

    static void contend() {
        while (running()) {
            synchronized (MONITOR) {
                LockSupport.parkNanos(30_000_000);
            }
            LockSupport.parkNanos(1_000_000);
        }
    }

    static boolean running() {
        return System.nanoTime() < deadline;
    }

    public static void main(String[] arguments) throws InterruptedException {
        deadline = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000;
        Thread[] threads = {
            new Thread(Work::compute, "compute"),
            new Thread(Work::allocate, "allocate"),
            new Thread(Work::contend, "contend-1"),
            new Thread(Work::contend, "contend-\u00fc"),
        };
        for (Thread thread : threads) {
            thread.start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.gc();
    }
}
