import java.io.DataInputStream;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import stackmill.Profiler;

/**
 * What makes profilers crash. Arguments: seconds, milliseconds of rest after each step, and the
 * names of the steps. Each kind of step repeats on a thread of its own.
 */
public class Stress {
    interface Step {
        void run() throws Exception;
    }

    static Instrumentation instrumentation;
    static volatile long sink;
    static volatile Object garbage;
    static int version;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static void burn(int steps) {
        long x = sink;
        for (int i = 0; i < steps; i++) {
            x = (x ^ (x >>> 29)) * 0x9E3779B97F4A7C15L + 1;
        }
        sink = x;
    }

    static void churn() throws Exception {
        Thread[] threads = new Thread[16];
        for (int i = 0; i < threads.length; i++) {
            int steps = i * i * 5_000;
            threads[i] = new Thread(() -> burn(steps), "short-lived");
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static byte[] victimBytes() throws Exception {
        try (InputStream in = Stress.class.getResourceAsStream("Victim.class")) {
            byte[] bytes = new byte[in.available()];
            new DataInputStream(in).readFully(bytes);
            return bytes;
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass("Victim", bytes, 0, bytes.length);
        }
    }

    static void unload() throws Exception {
        byte[] bytes = victimBytes();
        for (int i = 0; i < 20; i++) {
            ((Runnable) new Loader().define(bytes).getConstructor().newInstance()).run();
        }
        System.gc();
    }

    static void redefine() throws Exception {
        byte[] bytes = victimBytes();
        int digit = new String(bytes, StandardCharsets.ISO_8859_1).indexOf("version-0") + 8;
        bytes[digit] = (byte)('0' + ++version % 10);
        Thread runner = new Thread(() -> runVictim(20), "redefined");
        runner.start();
        instrumentation.redefineClasses(new ClassDefinition(Victim.class, bytes));
        runner.join();
    }

    static void runVictim(int times) {
        for (int i = 0; i < times; i++) {
            new Victim().run();
        }
    }

    static int descend(int depth) {
        if (depth == 0) {
            burn(5_000_000);
            return 0;
        }
        return descend(depth - 1) + 1;
    }

    static void overflow() {
        try {
            descend(-1);
        } catch (StackOverflowError expected) {
            sink++;
        }
    }

    static void virtual() throws Exception {
        ExecutorService pool =
            (ExecutorService)Executors.class.getMethod("newVirtualThreadPerTaskExecutor")
                .invoke(null);
        for (int i = 0; i < 100; i++) {
            pool.submit(() -> {
                for (int turn = 0; turn < 5; turn++) {
                    burn(10_000);
                    synchronize(() -> burn(1_000));
                    Thread.yield();
                    Thread.sleep(turn % 2);
                }
                return null;
            });
        }
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.MINUTES);
    }

    /** Short calls through stubs: interface dispatch, array copies, allocation and exceptions. */
    static void stubs() {
        List<Object> items = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) {
            items.add(i % 3 == 0 ? "n" + i : i % 3 == 1 ? (Object)(long)i : Arrays.asList(i));
        }
        for (Object item : items) {
            garbage = Arrays.copyOf(new long[64], 128);
            try {
                sink += item.hashCode() + System.nanoTime() + ((Comparable<?>)item).hashCode();
            } catch (ClassCastException expected) {
                sink++;
            }
        }
    }

    static final Object MONITOR = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static final Object[] KEPT = new Object[512];

    /** Short waits and, now and then, one so long that the agent adopts it. */
    static void contend() throws Exception {
        Thread[] threads = new Thread[6];
        long longest = sink % 16 == 0 ? 700 : 0;
        for (int i = 0; i < threads.length; i++) {
            Locks.Guard guard = i % 2 == 0 ? Locks.of(LOCK) : Stress::synchronize;
            long nap = i < 2 ? longest : 0;
            threads[i] = Locks.start("contender", () -> {
                guard.hold(() -> Locks.nap(nap));
                for (int turn = 0; turn < 200; turn++) {
                    guard.hold(() -> burn(2_000));
                }
            });
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static void synchronize(Runnable body) {
        synchronized (MONITOR) {
            body.run();
        }
    }

    /** Objects that live for a while, and arrays that G1 calls humongous. */
    static void retain() {
        for (int i = 0; i < 2000; i++) {
            KEPT[(int)(System.nanoTime() & 511)] = new byte[i * 8];
        }
        garbage = new byte[600_000];
    }

    static void spans() throws Exception {
        Runnable work = () -> {
            for (int i = 0; i < 100; i++) {
                Profiler.span("span " + sink++ % 1000).close();
            }
            Profiler.span("counted", "page-faults", "cpu-migrations", "gc-count").close();
        };
        Locks.start("spanning", work).join();
    }

    static Step named(String name) {
        switch (name) {
        case "churn":
            return Stress::churn;
        case "unload":
            return Stress::unload;
        case "redefine":
            return Stress::redefine;
        case "recurse":
            return () -> descend(3000);
        case "overflow":
            return Stress::overflow;
        case "virtual":
            return Stress::virtual;
        case "stubs":
            return Stress::stubs;
        case "libraries":
            return Natives::loadAndUnload;
        case "contend":
            return Stress::contend;
        case "retain":
            return Stress::retain;
        case "spans":
            return Stress::spans;
        case "burn":
            return () -> burn(1_000_000);
        default:
            throw new IllegalArgumentException(name);
        }
    }

    static void repeat(Step step, long restMillis, Semaphore rounds) {
        try {
            while (true) {
                step.run();
                rounds.release();
                Thread.sleep(restMillis);
            }
        } catch (Throwable failure) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    /**
     * Ends with System.exit while every step is under way, but not before -Drounds of each. With
     * -DoneMore each must also finish a round after the time is up, so none can hang unseen.
     */
    public static void main(String[] args) throws Exception {
        List<Semaphore> finished = new ArrayList<>();
        for (String name : Arrays.copyOfRange(args, 2, args.length)) {
            Step step = named(name);
            Semaphore rounds = new Semaphore(0);
            finished.add(rounds);
            new Thread(() -> repeat(step, Long.parseLong(args[1]), rounds), name).start();
        }
        System.out.println("ready");
        Thread.sleep((long)(Double.parseDouble(args[0]) * 1000));
        for (Semaphore rounds : finished) {
            rounds.acquire(Integer.getInteger("rounds", 0));
            if (Boolean.getBoolean("oneMore")) {
                rounds.drainPermits();
                rounds.acquire();
            }
        }
        long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
        System.out.println("unloaded " + unloaded + " redefined " + version);
        System.exit(Integer.getInteger("status", 0));
    }
}
