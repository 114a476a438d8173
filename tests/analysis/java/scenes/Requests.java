package scenes;

import jdk.jfr.Event;
import jdk.jfr.Name;
import stackmill.Profiler;
import stackmill.Span;

/** Scenes with spans, through the agent's Java API if it is there, and else as JFR events. */
final class Requests {
    private Requests() {
    }

    @Name("checkout")
    static final class Checkout extends Event {}

    static void handle(Stage.Task task) throws Exception {
        if (Profiler.isAvailable()) {
            try (Span span = Profiler.span("checkout")) {
                task.run();
            }
        } else {
            Checkout event = new Checkout();
            event.begin();
            task.run();
            event.commit();
        }
    }

    /** One request in twenty does much more than the others. */
    static final class Spikes implements Stage.Scene {
        private int count;

        static void reloadRules() {
            long value = Stage.sink;
            for (long i = 0; i < 100_000_000; i++) {
                value = value * 31 + (value >>> 7);
            }
            Stage.sink += value;
        }

        void price() throws InterruptedException {
            if (++count % 20 == 0) {
                reloadRules();
            }
            Thread.sleep(2);
        }

        @Override
        public void start() {
            Stage.keepBusy("http", () -> handle(this::price));
        }
    }

    /** Healthy: all requests are alike. */
    static final class Steady implements Stage.Scene {
        @Override
        public void start() {
            Stage.repeat("http", 2, 8, () -> handle(() -> Waiting.compute(2)));
        }
    }
}
