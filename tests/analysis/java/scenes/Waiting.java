package scenes;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.locks.ReentrantLock;

/** Scenes in which threads wait for locks and sockets. */
final class Waiting {
    private Waiting() {
    }

    static void compute(long millis) {
        long end = System.nanoTime() + millis * 1_000_000, value = 1;
        while (System.nanoTime() < end) {
            for (int i = 0; i < 20_000; i++) {
                value = value * 31 + (value >>> 7);
            }
        }
        Stage.sink += value;
    }

    /** One thread computes while it holds the monitor that the others need for a moment. */
    static final class Monitor implements Stage.Scene {
        synchronized void rebuild() {
            compute(120);
        }

        synchronized void lookUp() {
            Stage.sink++;
        }

        @Override
        public void start() {
            Stage.repeat("rebuilder", 1, 15, this::rebuild);
            Stage.repeat("reader", 4, 3, this::lookUp);
        }
    }

    /** The holder sleeps, so no sample of the processor sees it. */
    static final class SleepingHolder implements Stage.Scene {
        synchronized void reload() throws InterruptedException {
            Thread.sleep(150);
        }

        synchronized void lookUp() {
            Stage.sink++;
        }

        @Override
        public void start() {
            Stage.repeat("reloader", 1, 15, this::reload);
            Stage.repeat("reader", 4, 3, this::lookUp);
        }
    }

    /** All threads queue for one ReentrantLock, whose holder JFR does not name. */
    static final class Convoy implements Stage.Scene {
        private final ReentrantLock lock = new ReentrantLock(true);

        void post() {
            lock.lock();
            try {
                compute(15);
            } finally {
                lock.unlock();
            }
        }

        @Override
        public void start() {
            Stage.repeat("clerk", 4, 0, this::post);
        }
    }

    /** Answers each byte after a delay. */
    static final class Peer {
        private Peer() {
        }

        static Socket connect(long delayMillis) throws IOException {
            ServerSocket server = Stage.listen();
            Stage.start("peer", () -> serve(server, delayMillis));
            return new Socket(server.getInetAddress(), server.getLocalPort());
        }

        private static void serve(ServerSocket server, long delayMillis) throws Exception {
            try (Socket socket = server.accept()) {
                while (socket.getInputStream().read() >= 0) {
                    Thread.sleep(delayMillis);
                    socket.getOutputStream().write(1);
                }
            }
        }
    }

    static final class SlowPeer implements Stage.Scene {
        static void fetchQuote(Socket socket) throws IOException {
            socket.getOutputStream().write(1);
            Stage.sink += socket.getInputStream().read();
        }

        @Override
        public void start() throws IOException {
            Socket socket = Peer.connect(200);
            Stage.repeat("client", 1, 5, () -> fetchQuote(socket));
        }
    }

    /** Healthy: the server spends the run in a read, waiting for the next request. */
    static final class QuietServer implements Stage.Scene {
        @Override
        public void start() throws IOException {
            Socket socket = Peer.connect(0);
            Stage.repeat("client", 1, 150, () -> SlowPeer.fetchQuote(socket));
        }
    }
}
