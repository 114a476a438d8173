import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Collects N times, around a fork with N - 1 that gets this JVM's options, as under JMH. Arguments:
 * N, and whether the fork's environment is "inherited" or "cleared".
 */
public class Fork {
    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        System.gc();
        if (count > 1) {
            List<String> command = new ArrayList<>();
            command.add(System.getProperty("java.home") + "/bin/java");
            command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
            command.addAll(Arrays.asList("-cp", System.getProperty("java.class.path")));
            command.addAll(Arrays.asList("Fork", String.valueOf(count - 1), args[1]));
            ProcessBuilder fork = new ProcessBuilder(command).inheritIO();
            if (args[1].equals("cleared")) {
                fork.environment().clear();
            }
            fork.start().waitFor();
        }
        for (int i = 1; i < count; i++) {
            System.gc();
        }
    }
}
