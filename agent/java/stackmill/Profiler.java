package stackmill;

/**
 * Steers stackmill's agent from the program that it records, and measures parts of that program.
 * Without the agent, every method does nothing.
 *
 * <pre>{@code
 * warmUp();
 * Profiler.start();
 * try (Span span = Profiler.span("checkout")) {
 *     checkout();
 * }
 * Profiler.stop();
 * }</pre>
 */
public final class Profiler {
    private Profiler() {
    }

    /** Returns whether the agent is in this JVM. It may be attached later. */
    public static boolean isAvailable() {
        return Agent.isPresent();
    }

    /**
     * Starts to record, or goes on after {@link #stop}. If the agent has recorded since the JVM
     * started, the first call discards that as warm-up. A recording that was started by attaching
     * is left alone.
     *
     * @return whether the agent is now recording
     */
    public static boolean start() {
        return Agent.isPresent() && Agent.steer(true);
    }

    /** Stops recording, and returns once the log is whole. */
    public static void stop() {
        if (Agent.isPresent()) {
            Agent.steer(false);
        }
    }

    /** Begins a span on this thread. Use few names, such as one for each kind of request. */
    public static Span span(String name) {
        return span(name, Span.NO_NAMES);
    }

    /**
     * Begins a span that also reads counters, such as "instructions" or "page-faults".
     *
     * @throws IllegalArgumentException if the agent has no such counter for spans
     */
    public static Span span(String name, String... counters) {
        return Agent.isPresent() ? new Span(String.valueOf(name), counters) : Span.UNMEASURED;
    }
}
