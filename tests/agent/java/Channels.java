import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** Prints the bytes that 20 writes to a blocking channel left unwritten. Java promises none. */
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

    public static void main(String[] args) throws IOException {
        try (ServerSocketChannel server = ServerSocketChannel.open();
             SocketChannel near = SocketChannel.open()) {
            server.setOption(StandardSocketOptions.SO_RCVBUF, 1 << 15);
            server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            near.setOption(StandardSocketOptions.SO_SNDBUF, 1 << 15);
            near.connect(server.getLocalAddress());
            SocketChannel far = server.accept();
            new Thread(() -> drain(far)).start();
            ByteBuffer message = ByteBuffer.allocateDirect(400_000);
            long left = 0;
            for (int i = 0; i < 20; i++) {
                message.clear();
                near.write(message);
                left += message.remaining();
            }
            System.out.println(left);
        }
    }
}
