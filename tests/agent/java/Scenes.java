import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.Selector;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Threads in known situations. Arguments: seconds, and the names of the scenes. */
public class Scenes {
    interface Body {
        void run() throws Exception;
    }

    static volatile long sink;

    static void start(String name, Body body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }

    static void spin() {
        while (true) {
            sink++;
        }
    }

    static int countedLoops(int rounds) {
        int hash = 1;
        for (int i = 0; i < rounds; i++) {
            for (int k = 0; k < rounds; k++) {
                hash = hash * 31 + (i ^ k);
            }
        }
        return hash;
    }

    static void busyFor(long millis) {
        for (long end = System.nanoTime() + millis * 1_000_000; System.nanoTime() < end;) {
            sink++;
        }
    }

    static void atDepth(int depth) {
        if (depth > 0) {
            atDepth(depth - 1);
        } else {
            busyFor(5);
        }
    }

    /** Never rests, and never stays in one stack. */
    static void progress() {
        for (int step = 0;; step++) {
            atDepth(step % 101);
        }
    }

    static void crossMonitors(Object first, Object second, CountDownLatch both) throws Exception {
        synchronized (first) {
            both.countDown();
            both.await();
            synchronized (second) {
                sink++;
            }
        }
    }

    static void crossLocks(Lock first, Lock second, CountDownLatch both) throws Exception {
        first.lock();
        both.countDown();
        both.await();
        second.lock();
    }

    static void enter(Object monitor) {
        synchronized (monitor) {
            sink++;
        }
    }

    static void holdForever(Object monitor, CountDownLatch taken) throws Exception {
        synchronized (monitor) {
            taken.countDown();
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    /** Blocks in compiled code, where the thread's last frame is a runtime stub. */
    static void blockWhenHot(Body before) {
        Object held = new Object();
        CountDownLatch taken = new CountDownLatch(1);
        start("holder", () -> holdForever(held, taken));
        start("hot-blocked", () -> {
            taken.await();
            Object free = new Object();
            for (int i = 0; i < 100_000; i++) {
                enter(free);
            }
            before.run();
            enter(held);
        });
    }

    static void compileCountedLoops() {
        for (int i = 0; i < 20_000; i++) {
            sink += countedLoops(10);
        }
    }

    static void startEndlessLoop() throws Exception {
        start("counter", () -> sink = countedLoops(Integer.MAX_VALUE));
        Thread.sleep(200);
    }

    static void shortNap() throws Exception {
        Thread.sleep(50);
    }

    static void longNap() throws Exception {
        Thread.sleep(150);
    }

    static void idle() {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        for (int i = 0; i < 4; i++) {
            pool.execute(() -> sink++);
        }
        start("acceptor", () -> new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).accept());
        start("selector", () -> Selector.open().select());
        start("sleeper", () -> Thread.sleep(Long.MAX_VALUE));
    }

    static void play(String scene) {
        CountDownLatch both = new CountDownLatch(2);
        Lock a = new ReentrantLock();
        Lock b = new ReentrantLock();
        switch (scene) {
        case "spin":
            start("spinner-1", Scenes::spin);
            break;
        case "counted":
            compileCountedLoops();
            start("counter", () -> sink = countedLoops(100_000));
            break;
        case "counted-on-input":
            compileCountedLoops();
            start("counter", () -> sink = System.in.read() + countedLoops(Integer.MAX_VALUE));
            break;
        case "alarm":
            start("alarm", () -> {
                Thread.sleep(1500);
                System.out.println("awake");
            });
            break;
        case "odd-name":
            start("line\nbreak \"\u00e9\ud83d\ude00\"", Scenes::spin);
            break;
        case "progress":
            start("progress", Scenes::progress);
            break;
        case "tasks":
            start("tasks", () -> {
                while (true) {
                    busyFor(40);
                    Thread.sleep(20);
                }
            });
            break;
        case "naps":
            start("napper", () -> {
                while (true) {
                    shortNap();
                    longNap();
                }
            });
            break;
        case "monitors":
            start("monitor-a", () -> crossMonitors(a, b, both));
            start("monitor-b", () -> crossMonitors(b, a, both));
            break;
        case "locks":
            start("lock-a", () -> crossLocks(a, b, both));
            start("lock-b", () -> crossLocks(b, a, both));
            break;
        case "hot-block":
            blockWhenHot(() -> {});
            break;
        case "block-beside-loop":
            compileCountedLoops();
            blockWhenHot(Scenes::startEndlessLoop);
            break;
        case "idle":
            idle();
            break;
        default:
            throw new IllegalArgumentException(scene);
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("threads " + Thread.activeCount());
        for (String scene : Arrays.copyOfRange(args, 1, args.length)) {
            play(scene);
        }
        System.out.println("ready");
        Thread.sleep((long)(Double.parseDouble(args[0]) * 1000));
        System.exit(0);
    }
}
