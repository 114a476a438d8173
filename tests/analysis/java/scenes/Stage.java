package scenes;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Timer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Stage SCENE MILLISECONDS: runs a scene amid idle pools and ordinary work. */
public final class Stage {
    interface Task {
        void run() throws Exception;
    }

    interface Scene {
        void start() throws Exception;
    }

    private static final long BUSY_NANOS = 600_000_000, LONGEST_NANOS = 30_000_000_000L;
    private static Thread busy;
    static volatile long sink;
    static volatile boolean isOver;
    private static final List<Thread> threads = new ArrayList<>();

    private Stage() {
    }

    /** Starts threads that repeat a task to the end, with a rest after each. */
    static void repeat(String name, int count, long restMillis, Task task) {
        for (int i = 1; i <= count; i++) {
            threads.add(start(name + "-" + i, () -> {
                while (!isOver) {
                    task.run();
                    if (restMillis > 0) {
                        Thread.sleep(restMillis);
                    }
                }
            }));
        }
    }

    /** The same with no rest. However busy the machine is, the scene lasts until it has run. */
    static void keepBusy(String name, Task task) {
        repeat(name, 1, 0, task);
        busy = threads.get(threads.size() - 1);
    }

    static Thread start(String name, Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (Exception e) {
                if (!isOver) {
                    e.printStackTrace();
                    Runtime.getRuntime().halt(1);
                }
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static ServerSocket listen() throws IOException {
        return new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    }

    private static void sortNumbers(Random random) {
        List<Integer> numbers = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            numbers.add(random.nextInt());
        }
        Collections.sort(numbers);
        sink += numbers.get(0);
    }

    public static void main(String[] arguments) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(8);
        for (int i = 0; i < 8; i++) {
            pool.execute(() -> sink++);
        }
        Executors.newScheduledThreadPool(2).scheduleAtFixedRate(
            () -> sink++, 0, 200, TimeUnit.MILLISECONDS);
        new Timer("timer", true).purge();
        start("acceptor", () -> listen().accept());
        Random random = new Random(1);
        repeat("ordinary", 1, 10, () -> sortNumbers(random));

        Class<?> scene = Class.forName("scenes." + arguments[0]);
        ((Scene)scene.getDeclaredConstructor().newInstance()).start();
        Thread.sleep(Long.parseLong(arguments[1]));
        long end = System.nanoTime() + LONGEST_NANOS;
        while (busy != null &&
               ManagementFactory.getThreadMXBean().getThreadCpuTime(busy.getId()) < BUSY_NANOS &&
               System.nanoTime() < end) {
            Thread.sleep(100);
        }
        isOver = true;
        for (Thread thread : threads) {
            thread.join();
        }
        System.exit(0);
    }
}
