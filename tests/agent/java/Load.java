/**
 * Computes, allocates and collects. Arguments: seconds, and optionally a number of idle threads.
 */
public class Load {
    static volatile Object sink;

    static void work(double seconds) {
        for (long end = System.nanoTime() + (long)(seconds * 1e9); System.nanoTime() < end;) {
            sink = new byte[200];
        }
    }

    static void rest(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException stop) {
            throw new IllegalStateException(stop);
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = args.length > 1 ? Integer.parseInt(args[1]) : 0; i > 0; i--) {
            Thread idle = new Thread(() -> rest(Long.MAX_VALUE), "idle-" + i);
            idle.setDaemon(true);
            idle.start();
        }
        Thread brief = new Thread(() -> work(0.05), "=brief\t\"\u00e9\ud83d\ude00\" 5%");
        brief.start();
        brief.join();
        System.out.println("ready");
        long end = System.nanoTime() + (long)(Double.parseDouble(args[0]) * 1e9);
        do {
            work(0.05);
            System.gc();
            rest(10);
        } while (System.nanoTime() < end);
    }
}
