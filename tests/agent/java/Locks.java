import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/** Contends for locks, amid idle threads, and prints the nanoseconds that each method waited. */
public class Locks {
    static final class Till implements Guard {
        @Override
        public void hold(Runnable body) {
            synchronized (this) {
                body.run();
            }
        }
    }

    /** A lock that stays free for a while before its waiter is woken. */
    @SuppressWarnings("serial")
    static final class Baton extends AbstractOwnableSynchronizer {
        void handOver() throws InterruptedException {
            setExclusiveOwnerThread(Thread.currentThread());
            Thread waiter = start("waiter", () -> LockSupport.park(this));
            awaitWaiting(waiter);
            nap(100);
            setExclusiveOwnerThread(null);
            nap(1000);
            LockSupport.unpark(waiter);
            waiter.join();
        }
    }

    /** Runs a body with a lock held. */
    interface Guard {
        void hold(Runnable body);
    }

    static Guard of(Lock lock) {
        return body -> {
            lock.lock();
            try {
                body.run();
            } finally {
                lock.unlock();
            }
        };
    }

    static void nap(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException failure) {
            throw new IllegalStateException(failure);
        }
    }

    static void awaitWaiting(Thread thread) {
        while (thread.getState() != Thread.State.BLOCKED &&
               thread.getState() != Thread.State.WAITING) {
            nap(1);
        }
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void pay(Guard guard, AtomicLong waited) {
        long start = System.nanoTime();
        guard.hold(() -> waited.addAndGet(System.nanoTime() - start));
    }

    /** Makes a thread of that name wait for each of the times, while the main thread holds on. */
    static void contend(String name, Guard held, Guard wanted, int... millis) throws Exception {
        AtomicLong waited = new AtomicLong();
        pay(wanted, new AtomicLong());
        for (int time : millis) {
            Thread[] waiter = {null};
            held.hold(() -> {
                waiter[0] = start(name, () -> pay(wanted, waited));
                awaitWaiting(waiter[0]);
                nap(time);
            });
            waiter[0].join();
        }
        System.out.println(name + " " + waited);
    }

    /** Very many short waits. */
    static void crowd(Guard guard) throws Exception {
        AtomicLong waited = new AtomicLong();
        Thread[] threads = new Thread[16];
        long end = System.nanoTime() + 2_000_000_000L;
        for (int i = 0; i < threads.length; i++) {
            threads[i] = start("crowd", () -> {
                while (System.nanoTime() < end) {
                    long start = System.nanoTime();
                    guard.hold(() -> {
                        waited.addAndGet(System.nanoTime() - start);
                        LockSupport.parkNanos(1000);
                    });
                }
            });
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("crowd " + waited);
    }

    static void idle() {
        Scenes.start("idle", () -> new ArrayBlockingQueue<Object>(1).take());
        Scenes.start("idle", () -> new CountDownLatch(1).await());
        Scenes.start("idle", () -> new Semaphore(0).acquire());
        start("idle", LockSupport::park);
    }

    static void cross(CountDownLatch both, Guard first, Guard second) {
        first.hold(() -> {
            both.countDown();
            while (both.getCount() > 0) {
                nap(1);
            }
            pay(second, new AtomicLong());
        });
    }

    static void deadlock(Guard one, Guard other) {
        CountDownLatch both = new CountDownLatch(2);
        Thread left = start("left", () -> cross(both, one, other));
        Thread right = start("right", () -> cross(both, other, one));
        for (int i = 0; i < 20; i++) {
            awaitWaiting(left);
            awaitWaiting(right);
            nap(5);
        }
    }

    static void virtualDeadlock() throws Exception {
        ExecutorService pool =
            (ExecutorService)Executors.class.getMethod("newVirtualThreadPerTaskExecutor")
                .invoke(null);
        CountDownLatch both = new CountDownLatch(2);
        Guard one = new Till(), other = new Till();
        pool.execute(() -> cross(both, one, other));
        pool.execute(() -> cross(both, other, one));
        both.await();
    }

    public static void main(String[] args) throws Exception {
        idle();
        if (args[0].equals("kinds")) {
            Guard monitor = new Till(), reentrant = of(new ReentrantLock());
            Guard stamped = of(new StampedLock().asWriteLock());
            ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
            contend("monitor", monitor, monitor, 50, 100, 900);
            contend("reentrant", reentrant, reentrant, 50, 100, 900);
            contend("reader", of(shared.writeLock()), of(shared.readLock()), 200);
            contend("stamped", stamped, stamped, 200);
        } else if (args[0].equals("handover")) {
            new Baton().handOver();
        } else if (args[0].equals("crowd")) {
            crowd(new Till());
        } else {
            if (args[0].equals("virtual")) {
                virtualDeadlock();
            } else {
                deadlock(new Till(),
                         args[0].equals("mixed") ? of(new ReentrantLock()) : new Till());
            }
            System.out.println("ready");
            nap(Long.parseLong(args[1]) * 1000);
        }
    }
}
