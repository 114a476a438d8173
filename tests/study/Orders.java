import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Writes, parses, sorts and adds up orders. -Dextra=N makes {@code checksum} heavier. */
public final class Orders {
    private static final int EXTRA = Integer.getInteger("extra", 0);

    record Order(String customer, int cents, long checksum) {
    }

    static String write(Random random) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < 2000; i++) {
            text.append("customer-").append(random.nextInt(500)).append(',');
            text.append(random.nextInt(100_000)).append('\n');
        }
        return text.toString();
    }

    static long checksum(String line) {
        long sum = line.hashCode();
        for (int i = 0; i < 40 + EXTRA; i++) {
            sum = (sum ^ sum >>> 29) * 0x9E3779B97F4A7C15L + i;
        }
        return sum;
    }

    static List<Order> parse(String text) {
        List<Order> orders = new ArrayList<>();
        for (String line : text.split("\n")) {
            String[] fields = line.split(",");
            orders.add(new Order(fields[0], Integer.parseInt(fields[1]), checksum(line)));
        }
        return orders;
    }

    static long settle(List<Order> orders) {
        orders.sort(Comparator.comparing(Order::customer).thenComparingInt(Order::cents));
        Map<String, Long> totals = new HashMap<>();
        orders.forEach(o -> totals.merge(o.customer(), o.cents() ^ o.checksum(), Long::sum));
        return totals.values().stream().mapToLong(Long::longValue).sum();
    }

    public static void main(String[] arguments) {
        Random random = new Random(1);
        long result = 0;
        for (int batch = 0; batch < 600 * Integer.getInteger("percent", 100) / 100; batch++) {
            result += settle(parse(write(random)));
        }
        System.out.println(result);
    }
}
