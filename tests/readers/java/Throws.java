/** Makes 6,000 errors and then 2,000 exceptions, between two of JFR's readings of their number. */
public class Throws {
    static Throwable last;

    static void fail() {
        last = new AssertionError();
    }

    static void refuse() {
        last = new IllegalStateException();
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread.sleep(1500);
        for (int i = 0; i < 6000; i++)
            fail();
        for (int i = 0; i < 2000; i++)
            refuse();
        Thread.sleep(1500);
    }
}
