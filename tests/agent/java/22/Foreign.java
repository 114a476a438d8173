import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import stackmill.Profiler;

/** Bursts after sleeps through FFM, whose function is looked up before the recording starts. */
public class Foreign {
    public static void main(String[] args) throws Throwable {
        Linker linker = Linker.nativeLinker();
        MethodHandle usleep = linker.downcallHandle(
            linker.defaultLookup().find("usleep").orElseThrow(),
            FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT));
        Bursts.warmUp();
        Profiler.start();
        for (int i = 0; i < 900; i++) {
            if ((int)usleep.invokeExact(1000) != 0) {
                throw new IllegalStateException("a sleep was cut short");
            }
            Bursts.first(300_000);
            Bursts.second(300_000);
        }
        System.out.println(Bursts.firstNanos + " " + Bursts.secondNanos);
    }
}
