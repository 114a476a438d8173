package scenes;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Scenes that fill the heap. */
final class Memory {
    private static volatile Object garbage;

    private Memory() {
    }

    static void litter(int count) {
        for (int i = 0; i < count; i++) {
            garbage = new byte[1024];
        }
    }

    /** Keeps 40 MB a second by the clock, so that a busy machine leaks no less. */
    static final class Leak implements Stage.Scene {
        private final List<long[]> sessions = new ArrayList<>();
        private final long start = System.nanoTime();

        void remember() {
            long due = Math.min((System.nanoTime() - start) / 200_000, 11_000);
            while (sessions.size() < due) {
                sessions.add(new long[1024]);
                litter(24);
            }
        }

        @Override
        public void start() {
            Stage.repeat("login", 1, 2, this::remember);
        }
    }

    /** Its objects live just long enough to be copied. */
    static final class Churn implements Stage.Scene {
        private final Object[] recent = new Object[200_000];

        void render() {
            for (int i = 0; i < recent.length; i++) {
                recent[i] = new int[24];
            }
        }

        @Override
        public void start() {
            Stage.repeat("renderer", 1, 0, this::render);
        }
    }

    static final class Explicit implements Stage.Scene {
        private final List<int[]> kept = new ArrayList<>();

        static void tidyUp() {
            System.gc();
        }

        @Override
        public void start() {
            for (int i = 0; i < 600_000; i++) {
                kept.add(new int[2]);
            }
            Stage.repeat("janitor", 1, 100, () -> {
                tidyUp();
                Stage.sink += kept.size();
            });
        }
    }

    /** Healthy: a cache fills and stays full, amid garbage that dies young. */
    static final class BoundedCache implements Stage.Scene {
        private final Map<Integer, byte[]> cache = new LinkedHashMap<>();
        private int next;

        void serve() {
            for (int i = 0; i < 200; i++) {
                cache.computeIfAbsent(next++ % 6000, key -> new byte[2048]);
            }
            litter(600);
        }

        @Override
        public void start() {
            Stage.repeat("server", 1, 8, this::serve);
        }
    }
}
