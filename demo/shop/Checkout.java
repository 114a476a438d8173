package shop;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Random;
import java.util.regex.Pattern;
import shop.Catalogue.Product;

/** Checks an order, prices it, and writes its invoice. */
final class Checkout {
    private static final int INVOICES_KEPT = 600_000;
    private static final String ADDRESS =
        "[\\w.+-]+@([a-z0-9-]+\\.)+(example|com|org|net|info|biz|shop|store|online|[a-z]{2})"
        +
        "|[\\w.+-]+@\\[(\\d{1,3}\\.){3}\\d{1,3}\\]|[\\w.+-]+@\\[IPv6:([0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}\\]";
    private static final BigDecimal TAX = new BigDecimal("1.21");
    private final Catalogue catalogue;
    private final Deque<String> invoices = new ArrayDeque<>();

    Checkout(Catalogue catalogue) {
        this.catalogue = catalogue;
    }

    int placeOrder(Random random) {
        String customer = "customer" + random.nextInt(100_000) + "@shop.example";
        Product product = catalogue.pick(random);
        if (!isValidAddress(customer)) {
            return 0;
        }
        String invoice = writeInvoice(customer, product, price(product, 1 + random.nextInt(4)));
        remember(invoice);
        return sign(invoice);
    }

    private static boolean isValidAddress(String address) {
        return Pattern.compile(ADDRESS, Pattern.CASE_INSENSITIVE).matcher(address).matches();
    }

    private static BigDecimal price(Product product, int quantity) {
        BigDecimal net = product.price.multiply(BigDecimal.valueOf(quantity));
        return net.multiply(TAX).setScale(2, RoundingMode.HALF_EVEN);
    }

    private static String writeInvoice(String customer, Product product, BigDecimal total) {
        return String.format(Locale.ROOT, "%-28s %-10s %-20s %10s", customer, product.code,
                             product.name, total);
    }

    private static int sign(String invoice) {
        int signature = 17;
        for (int round = 0; round < 12; round++) {
            for (int i = 0; i < invoice.length(); i++) {
                signature = Integer.rotateLeft(signature, 5) * 31 + invoice.charAt(i);
            }
        }
        return signature;
    }

    private synchronized void remember(String invoice) {
        invoices.addLast(invoice);
        if (invoices.size() > INVOICES_KEPT) {
            invoices.removeFirst();
        }
    }
}
