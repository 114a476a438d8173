package scenes;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/** Scenes that use the processor. */
final class Computing {
    private Computing() {
    }

    static final class Patterns implements Stage.Scene {
        static boolean isAddress(String text) {
            return text.matches("(?i)[\\w.+-]+@([a-z0-9-]+\\.)+(com|org|net|example|[a-z]{2,})");
        }

        @Override
        public void start() {
            Stage.keepBusy("validator", () -> Stage.sink += isAddress("a") ? 1 : 0);
        }
    }

    static final class Exceptions implements Stage.Scene {
        static int parseOrZero(String text) {
            try {
                return Integer.parseInt(text);
            } catch (NumberFormatException e) {
                return 0;
            }
        }

        @Override
        public void start() {
            Stage.keepBusy("importer", () -> Stage.sink += parseOrZero("n/a"));
        }
    }

    static final class Formatting implements Stage.Scene {
        static String label(long number) {
            return String.format("%-12s %08d %10.2f", "item", number, number / 7.0);
        }

        @Override
        public void start() {
            Stage.keepBusy("printer", () -> Stage.sink += label(Stage.sink).length());
        }
    }

    static final class Searching implements Stage.Scene {
        private final List<String> seen = new ArrayList<>();

        boolean isDuplicate(String key) {
            return seen.contains(key);
        }

        @Override
        public void start() {
            for (int i = 0; i < 30_000; i++) {
                seen.add("key-" + i);
            }
            Stage.keepBusy("filter", () -> Stage.sink += isDuplicate("key-00000") ? 1 : 0);
        }
    }

    /** Healthy: it computes, as it is meant to. */
    static final class Solver implements Stage.Scene {
        static int countPrimes(int limit) {
            int count = 0;
            for (int n = 2; n < limit; n++) {
                int divisor = 2;
                while (divisor * divisor <= n && n % divisor != 0) {
                    divisor++;
                }
                count += divisor * divisor > n ? 1 : 0;
            }
            return count;
        }

        @Override
        public void start() {
            Stage.keepBusy("solver", () -> Stage.sink += countPrimes(20_000));
        }
    }

    /** Healthy: consumers mostly wait for work, and share a lock for a moment. */
    static final class Pipeline implements Stage.Scene {
        private final BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(100);

        synchronized void add(int count) {
            Stage.sink += count;
        }

        @Override
        public void start() {
            Stage.repeat("producer", 1, 4, () -> queue.offer(3000));
            for (int i = 0; i < 4; i++) {
                Stage.start("consumer-" + i, () -> {
                    while (true) {
                        add(Solver.countPrimes(queue.take()));
                    }
                });
            }
        }
    }
}
