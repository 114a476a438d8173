import java.lang.management.ManagementFactory;

/** Prints how many bytes a thread has allocated that allocates nothing itself. */
public class FirstAllocation {
    static volatile boolean isRunning, isMeasured;

    public static void main(String[] args) {
        Thread idle = new Thread(() -> {
            for (isRunning = true; !isMeasured;) {
            }
        });
        idle.start();
        while (!isRunning) {
            Thread.yield();
        }
        Object threads = ManagementFactory.getThreadMXBean();
        System.out.println(
            ((com.sun.management.ThreadMXBean)threads).getThreadAllocatedBytes(idle.getId()));
        isMeasured = true;
    }
}
