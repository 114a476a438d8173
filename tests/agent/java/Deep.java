/** Does a fixed amount of work, 2,000 frames deep. */
public class Deep {
    static volatile long sink;

    static void descend(int depth) {
        if (depth > 0) {
            descend(depth - 1);
        }
        for (int i = 0; i < 10_000; i++) {
            sink++;
        }
    }

    public static void main(String[] args) {
        descend(2000);
    }
}
