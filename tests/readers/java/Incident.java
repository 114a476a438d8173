import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

/**
 * Leaks a step for each line of its input, while twelve threads queue for a lock. At the end of
 * its input it leaks until it dies.
 */
public class Incident {
    static final class Session { final byte[] state = new byte[200]; }

    static final class Config {}

    static final List<Session> sessions = new ArrayList<>();
    static final Config config = new Config();
    static volatile boolean isHeld;

    static void remember(int count) {
        for (int i = 0; i < count; i++)
            sessions.add(new Session());
    }

    static void reload() {
        synchronized (config) {
            isHeld = true;
            while (isHeld) {
            }
        }
    }

    static void handle() {
        synchronized (config) {
            isHeld = false;
        }
    }

    static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] arguments) throws Exception {
        start("reloader", Incident::reload);
        while (!isHeld)
            Thread.sleep(1);
        for (int i = 0; i < 12; i++) {
            Thread waiter = start("http-" + i, Incident::handle);
            while (waiter.getState() != Thread.State.BLOCKED)
                Thread.sleep(1);
        }
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        while (input.readLine() != null) {
            remember(50_000);
            System.out.println("stepped");
        }
        while (true)
            remember(1000);
    }
}
