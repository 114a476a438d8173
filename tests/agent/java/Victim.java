/** The class that Stress loads, unloads and redefines. */
public class Victim implements Runnable {
    static volatile long sink;

    static long spin(long x) {
        for (int i = 0; i < 200_000; i++) {
            x = x * 31 + "version-0".charAt(8);
        }
        return x;
    }

    @Override
    public void run() {
        sink = spin(sink);
    }
}
