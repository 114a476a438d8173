package stackmill;

/**
 * A stretch of one thread's work, from {@link Profiler#span} to {@link #close}.
 *
 * <p>Its figures can be read once it is closed, whether or not the agent records. Each is {@link
 * #UNKNOWN} before that and without the agent. So are those of the thread, for a virtual thread and
 * for a span that another thread closes.
 */
public final class Span implements AutoCloseable {
    public static final long UNKNOWN = -1;

    static final String[] NO_NAMES = {};
    static final Span UNMEASURED = new Span();

    /** The places in {@code values}, as in agent/events/spans.h. */
    private static final int DURATION = 2, CPU = 3, ALLOCATED = 4, COUNTERS = 5;

    private static final int MOST_COUNTERS = 16;

    private final String name;
    private final String[] counterNames;
    private final int[] counters;
    private final long[] values;
    private boolean closed;

    private Span() {
        name = null;
        counterNames = NO_NAMES;
        counters = null;
        values = null;
    }

    Span(String name, String[] counterNames) {
        this.name = name;
        this.counterNames = counterNames.length > 0 ? counterNames.clone() : NO_NAMES;
        counters = counterNames.length > 0 ? find(this.counterNames) : null;
        values = new long[COUNTERS + counterNames.length];
        Agent.begin(Thread.currentThread(), counters, values);
    }

    private static int[] find(String[] names) {
        if (names.length > MOST_COUNTERS) {
            throw new IllegalArgumentException("a span has at most " + MOST_COUNTERS + " counters");
        }
        int[] found = new int[names.length];
        for (int i = 0; i < names.length; i++) {
            found[i] = Agent.findCounter(String.valueOf(names[i]));
            if (found[i] < 0) {
                throw new IllegalArgumentException(
                    "a span cannot count " + names[i] +
                    "; it takes what 'stackmill counters' lists, except rss, threads and PAPI's");
            }
        }
        return found;
    }

    /** Ends the span. Later calls do nothing. */
    @Override
    public void close() {
        if (values != null && !closed) {
            closed = true;
            Agent.end(name, counters, values);
        }
    }

    public long durationNanos() {
        return value(DURATION);
    }

    /** Returns the thread's time on a processor, to within 10 microseconds. */
    public long cpuNanos() {
        return value(CPU);
    }

    /** Returns what the thread allocated on the heap. */
    public long allocatedBytes() {
        return value(ALLOCATED);
    }

    /** Returns a counter that the span was given, or UNKNOWN if it was not or cannot be read. */
    public long counter(String counter) {
        for (int i = 0; i < counterNames.length; i++) {
            if (counterNames[i].equals(counter)) {
                return value(COUNTERS + i);
            }
        }
        return UNKNOWN;
    }

    private long value(int place) {
        return closed ? values[place] : UNKNOWN;
    }
}
