package shop;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** The products, and an index of the words in their names. */
final class Catalogue {
    static final class Product {
        final String code;
        final String name;
        final BigDecimal price;

        Product(String line) {
            String[] fields = line.split(";");
            code = fields[0];
            name = fields[1];
            price = new BigDecimal(fields[2]);
        }
    }

    private static final String[] WORDS = {"Oak", "Steel", "Linen", "Desk", "Lamp", "Shelf", "Rug"};
    private final List<Product> products = new ArrayList<>();

    void load(int count) {
        Random random = new Random(count);
        products.clear();
        for (int i = 0; i < count; i++) {
            String name = WORDS[random.nextInt(3)] + " " + WORDS[3 + random.nextInt(4)];
            products.add(new Product("SKU-" + i + ";" + name + " " + random.nextInt(5000) + ";" +
                                     random.nextInt(500) + ".99"));
        }
    }

    synchronized Product pick(Random random) {
        return products.get(random.nextInt(products.size()));
    }

    /** No order can be placed meanwhile. */
    synchronized int rebuildFor(long milliseconds) {
        long end = System.nanoTime() + milliseconds * 1_000_000;
        int words = 0;
        while (System.nanoTime() < end) {
            words = rebuildIndex();
        }
        return words;
    }

    private int rebuildIndex() {
        List<Product> sorted = new ArrayList<>(products);
        sorted.sort(Comparator.comparing(product -> product.name.toLowerCase(Locale.ROOT)));
        Map<String, List<Product>> index = new TreeMap<>();
        for (Product product : sorted) {
            addWords(index, product);
        }
        return index.size();
    }

    private static void addWords(Map<String, List<Product>> index, Product product) {
        for (String word : product.name.split(" ")) {
            index.computeIfAbsent(word, key -> new ArrayList<>()).add(product);
        }
    }
}
