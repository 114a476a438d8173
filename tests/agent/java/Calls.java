/** Runs a scene of a file in jni/, whose build -Dlibrary names. */
public class Calls {
    /** Returns the figures to print. */
    static native String run(String scene, String route);

    public static void main(String[] args) {
        System.load(System.getProperty("library"));
        System.out.println(run(args[0], args.length > 1 ? args[1] : ""));
    }
}
