import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;
import jdk.jfr.Event;
import jdk.jfr.Name;

/** Does a little of all that JFR records. Texts with "hunter2" stand for secrets. */
public class Events {
    @Name("shop.Order")
    static class Order extends Event {
        String customer;
        int items;
        boolean express;
    }

    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static final List<long[]> leaked = new ArrayList<>();

    static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void book() {
        synchronized (monitor) {
            pause(30);
        }
    }

    static void checkout() {
        lock.lock();
        try {
            pause(30);
        } finally {
            lock.unlock();
        }
    }

    static void order(int items) {
        Order order = new Order();
        order.begin();
        book();
        checkout();
        order.customer = "hunter2";
        order.items = items;
        order.commit();
    }

    static void query(ExecutorService pool) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
             Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
             Socket served = server.accept()) {
            for (int i = 0; i < 3; i++) {
                pool.submit(() -> {
                    pause(40);
                    served.getOutputStream().write(new byte[100]);
                    return null;
                });
                new DataInputStream(client.getInputStream()).readFully(new byte[100]);
            }
        }
    }

    static void save(String path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
            file.write(new byte[4096]);
            file.getChannel().force(true);
        }
    }

    static void parse() {
        for (int i = 0; i < 20; i++) {
            try {
                Integer.parseInt("hunter2");
            } catch (NumberFormatException e) {
                new StackOverflowError("hunter2").getMessage();
            }
        }
    }

    static void leak() {
        for (int i = 0; i < 3000; i++)
            leaked.add(new long[1000]);
    }

    public static void main(String[] arguments) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(3);
        pool.invokeAll(Collections.nCopies(3, Executors.callable(Events::checkout)));
        pool.invokeAll(Collections.nCopies(6, Executors.callable(() -> order(7))));
        query(pool);
        save(arguments[0]);
        parse();
        leak();
        System.gc();
        pause(1100);
        pool.shutdown();
    }
}
