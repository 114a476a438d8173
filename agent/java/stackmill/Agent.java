package stackmill;

/** The agent's functions. The JVM finds them in the agent's library, if that is loaded. */
final class Agent {
    /** Looking for a function that is not there costs an exception, so it is done rarely. */
    private static final long LOOK_GAP_NANOS = 100_000_000;

    private static volatile boolean present;
    private static volatile long nextLook = System.nanoTime();

    private Agent() {
    }

    static boolean isPresent() {
        if (present || System.nanoTime() - nextLook < 0) {
            return present;
        }
        try {
            if (isReady()) {
                present = true;
            }
        } catch (UnsatisfiedLinkError absent) {
            nextLook = System.nanoTime() + LOOK_GAP_NANOS;
        }
        return present;
    }

    private static native boolean isReady();

    static native boolean steer(boolean records);

    /** Returns a number for begin and end, or -1. */
    static native int findCounter(String name);

    /** Fills in the readings. {@code counters} may be null. */
    static native void begin(Thread thread, int[] counters, long[] values);

    /** Turns the readings into what has been used since, and records the span. */
    static native void end(String name, int[] counters, long[] values);
}
