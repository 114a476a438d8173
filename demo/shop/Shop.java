package shop;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import stackmill.Profiler;
import stackmill.Span;

/**
 * A small shop with faults to find: it rebuilds its index under the lock that orders need,
 * compiles a pattern for every order, hoards its invoices, asks for a full GC, and has an export
 * that spins while it waits.
 */
public final class Shop {
    private static final long START = System.nanoTime();
    private static final double SECONDS = 10;
    private static volatile long sink;

    private Shop() {
    }

    private static double now() {
        return (System.nanoTime() - START) / 1e9;
    }

    private static void sleep(long milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Orders come in waves, with a rush in the middle of the run. */
    private static void takeOrders(Checkout checkout, long seed) {
        Random random = new Random(seed);
        while (now() < SECONDS) {
            long began = System.nanoTime();
            try (Span span = Profiler.span("orders")) {
                while (System.nanoTime() - began < 8_000_000) {
                    sink += checkout.placeOrder(random);
                }
            }
            boolean isRush = now() > 3.5 && now() < 5.5;
            sleep(isRush ? 1 : (long)(18 + 8 * Math.sin(3 * now())));
        }
    }

    private static void reindex(Catalogue catalogue) {
        for (int round = 0; round < 5; round++) {
            sleep(1100);
            sink += catalogue.rebuildFor(400);
        }
        System.gc();
    }

    private static void awaitUpload() {
        while (now() < 9.5) {
            for (int i = 0; i < 100_000; i++) {
                sink++;
            }
        }
    }

    private static void export() {
        sleep(4500);
        awaitUpload();
    }

    public static void main(String[] arguments) throws InterruptedException {
        Catalogue catalogue = new Catalogue();
        while (now() < 1.2) {
            catalogue.load(40_000);
        }
        Checkout checkout = new Checkout(catalogue);
        List<Thread> threads = new ArrayList<>();
        for (int i = 1; i <= 2; i++) {
            long seed = i;
            threads.add(new Thread(() -> takeOrders(checkout, seed), "checkout-" + i));
        }
        threads.add(new Thread(() -> reindex(catalogue), "indexer"));
        threads.add(new Thread(Shop::export, "exporter"));
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
