import java.nio.file.Paths;
import java.time.Duration;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** Makes garbage while JFR records, then prints the GC id and nanoseconds of each JFR pause. */
public class Garbage {
    static final byte[][] kept = new byte[256][];

    public static void main(String[] arguments) throws Exception {
        try (Recording recording = new Recording()) {
            for (String name :
                 "GCPhasePause GarbageCollection GCHeapSummary JVMInformation".split(" ")) {
                recording.enable("jdk." + name).withThreshold(Duration.ZERO);
            }
            recording.start();
            for (int i = 0; i < 12_000; i++) {
                kept[i % kept.length] = new byte[20_000];
            }
            System.gc();
            recording.stop();
            recording.dump(Paths.get(arguments[0]));
        }
        for (RecordedEvent event : RecordingFile.readAllEvents(Paths.get(arguments[0]))) {
            if (event.getEventType().getName().equals("jdk.GCPhasePause")) {
                System.out.println(event.getInt("gcId") + " " + event.getDuration().toNanos());
            }
        }
    }
}
