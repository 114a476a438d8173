import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/**
 * For each line of input, does the same piece of work, and answers. That is ordinary work, 60
 * frames deep, or else a run of javac with the arguments.
 */
public class Steady {
    static final Pattern PAIR = Pattern.compile("key(\\d+)=(\\w+)");

    static int work(int depth) {
        if (depth > 0) {
            return work(depth - 1) + 1;
        }
        Map<String, List<String>> groups = new TreeMap<>();
        for (int i = 0; i < 5000; i++) {
            Matcher pair = PAIR.matcher("key" + i * 7919 % 1000 + "=" + Integer.toHexString(i));
            if (pair.matches()) {
                groups.computeIfAbsent(pair.group(1), key -> new ArrayList<>()).add(pair.group(2));
            }
        }
        return groups.values().stream().mapToInt(List::size).sum();
    }

    static long repeat() {
        long total = 0;
        for (int i = 0; i < 75; i++) {
            total += work(60);
        }
        return total;
    }

    static long compile(String[] arguments) {
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        if (ToolProvider.getSystemJavaCompiler().run(null, messages, messages, arguments) != 0) {
            throw new IllegalStateException(messages.toString());
        }
        return messages.size();
    }

    public static void main(String[] args) throws Exception {
        while (System.in.read() >= 0) {
            System.out.println(args.length > 0 ? compile(args) : repeat());
        }
    }
}
