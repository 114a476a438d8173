import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Prints how often blocking channels did less than they do without the agent. */
public class Channels {
    static void drain(SocketChannel channel) {
        ByteBuffer piece = ByteBuffer.allocateDirect(1 << 16);
        try {
            while (channel.read(piece) >= 0) {
                piece.clear();
                Thread.sleep(2);
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static int write() throws IOException {
        try (ServerSocketChannel server = ServerSocketChannel.open();
             SocketChannel near = SocketChannel.open()) {
            server.setOption(StandardSocketOptions.SO_RCVBUF, 1 << 15);
            server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            near.setOption(StandardSocketOptions.SO_SNDBUF, 1 << 15);
            near.connect(server.getLocalAddress());
            SocketChannel far = server.accept();
            new Thread(() -> drain(far)).start();
            ByteBuffer message = ByteBuffer.allocateDirect(400_000);
            int cut = 0;
            for (int i = 0; i < 20; i++) {
                message.clear();
                near.write(message);
                cut += message.hasRemaining() ? 1 : 0;
            }
            return cut;
        }
    }

    static int copy() throws IOException {
        int size = 32 << 20, cut = 0;
        Files.write(Paths.get("from"), new byte[size]);
        try (FileChannel from = new RandomAccessFile("from", "r").getChannel();
             FileChannel to = new RandomAccessFile("to", "rw").getChannel()) {
            for (int i = 0; i < 6; i++) {
                to.truncate(0);
                if (i % 2 == 0)
                    from.transferTo(0, size, to);
                else
                    to.transferFrom(from.position(0), 0, size);
                cut += to.size() != size ? 1 : 0;
            }
        }
        return cut;
    }

    /** A copy into a pipe ends when that is full. If it went on, this would hang. */
    static int pipe() throws IOException {
        Files.write(Paths.get("from"), new byte[1 << 20]);
        Pipe pipe = Pipe.open();
        try (FileChannel from = FileChannel.open(Paths.get("from"))) {
            for (int i = 0; i < 2000; i++) {
                ByteBuffer sent =
                    ByteBuffer.allocate((int)from.transferTo(0, 1 << 20, pipe.sink()));
                while (sent.hasRemaining())
                    pipe.source().read(sent);
            }
        }
        return 0;
    }

    static int read() throws IOException {
        int size = 1 << 20, cut = 0;
        try (FileChannel random = FileChannel.open(Paths.get("/dev/urandom"))) {
            for (int i = 0; i < 10; i++) {
                ByteBuffer[] parts = {ByteBuffer.allocateDirect(size), ByteBuffer.allocate(size)};
                cut += random.read(ByteBuffer.allocate(size), 0) != size ? 1 : 0;
                cut += random.read(parts) != 2 * size ? 1 : 0;
            }
        }
        return cut;
    }

    static int linger() throws IOException, InterruptedException {
        InetAddress here = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket()) {
            server.setReceiveBufferSize(4096);
            server.bind(new InetSocketAddress(here, 0));
            Socket near = new Socket(here, server.getLocalPort());
            near.setSendBufferSize(1 << 17);
            near.setSoLinger(true, 1);
            Thread.sleep(20);
            near.getOutputStream().write(new byte[50_000]);
            long start = System.nanoTime();
            near.close();
            return System.nanoTime() - start < 900_000_000 ? 1 : 0;
        }
    }

    /** With a second argument, it goes on once a line has come. */
    public static void main(String[] args) throws Exception {
        if (args.length > 1) {
            copy();
            System.out.println("ready");
            System.in.read();
        }
        System.out.println(Channels.class.getDeclaredMethod(args[0]).invoke(null));
    }
}
