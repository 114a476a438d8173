import java.lang.management.ManagementFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import stackmill.Profiler;
import stackmill.Span;

/** Uses stackmill.jar, and prints its figures beside those of the JVM. */
public class Spans {
    static final com.sun.management.ThreadMXBean THREADS =
        (com.sun.management.ThreadMXBean)ManagementFactory.getThreadMXBean();
    static volatile Object sink;

    static void burn(long millis) {
        long end = THREADS.getCurrentThreadCpuTime() + millis * 1_000_000;
        while (THREADS.getCurrentThreadCpuTime() < end) {
            for (int i = 0; i < 100_000; i++) {
                Scenes.sink++;
            }
        }
    }

    static void warmUp() {
        burn(150);
    }

    static void between() {
        burn(150);
    }

    static void outside() {
        burn(150);
    }

    static void checkout() {
        burn(150);
        for (int i = 0; i < 100_000; i++) {
            sink = new byte[1008];
        }
        for (int i = 0; i < 20; i++) {
            Locks.nap(5);
        }
    }

    static void print(String name, long value) {
        System.out.println(name + " " + value);
    }

    static void measure() {
        String[] counters = {"context-switches", "gc-count", "cpu-migrations"};
        Profiler.span("first", counters).close();
        long id = Thread.currentThread().getId(), bytes = THREADS.getThreadAllocatedBytes(id);
        long start = System.nanoTime(), cpu = THREADS.getCurrentThreadCpuTime();
        Span span = Profiler.span("checkout", counters);
        checkout();
        span.close();
        long trueCpu = THREADS.getCurrentThreadCpuTime() - cpu, time = System.nanoTime() - start;
        print("true_alloc_bytes", THREADS.getThreadAllocatedBytes(id) - bytes);
        print("true_cpu_ns", trueCpu);
        print("true_duration", time);
        span.close();
        print("duration", span.durationNanos());
        print("cpu_ns", span.cpuNanos());
        print("alloc_bytes", span.allocatedBytes());
        for (String counter : counters) {
            print(counter, span.counter(counter));
        }
    }

    static void steer() {
        warmUp();
        Profiler.span("warm-up").close();
        print("started", Profiler.start() ? 1 : 0);
        measure();
        Profiler.stop();
        between();
        Profiler.start();
        outside();
        Profiler.start();
    }

    static void odd() throws Exception {
        Span handedOver = Profiler.span("handed over");
        Locks.start("other", handedOver::close).join();
        Profiler.span(new String(new char[5000]).replace('\0', '\u20ac')).close();
        Span empty = Profiler.span(null);
        empty.close();
        print("empty_bytes", empty.allocatedBytes());
        try {
            Profiler.span("bad", "rss");
        } catch (IllegalArgumentException refused) {
            print("refused", 1);
        }
    }

    /** Prints the CPU time that a span takes on its thread, in the best of several rounds. */
    static void flood(int count) {
        long best = Long.MAX_VALUE;
        for (int round = 0; round < 10; round++) {
            long start = THREADS.getCurrentThreadCpuTime();
            for (int i = 0; i < count / 10; i++) {
                Profiler.span("tiny").close();
            }
            best = Math.min(best, (THREADS.getCurrentThreadCpuTime() - start) / (count / 10));
        }
        print("span_ns", best);
    }

    static void virtual() throws Exception {
        Object pool = Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        ((ExecutorService)pool)
            .submit(() -> {
                try (Span span = Profiler.span("request")) {
                    Locks.nap(20);
                }
            })
            .get();
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
        case "steer":
            steer();
            break;
        case "odd":
            odd();
            break;
        case "flood":
            flood(Integer.parseInt(args[1]));
            break;
        case "virtual":
            virtual();
            break;
        default:
            Profiler.span("early").close();
            System.out.println("ready");
            while (true) {
                try (Span span = Profiler.span("request")) {
                    Profiler.stop();
                    burn(5);
                }
            }
        }
    }
}
