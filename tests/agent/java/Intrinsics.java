import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Work that the JVM does in hand-written machine code. Each kind is warmed up on small inputs, and
 * then runs on a thread of its name. The argument is the milliseconds of CPU time for each.
 */
public class Intrinsics {
    interface Work {
        long run(int size) throws Exception;
    }

    static final int SMALL = 256, LARGE = 32768;
    static final byte[] bytes = new byte[LARGE], output = new byte[2 * LARGE];
    static final Map<String, Work> kinds = new LinkedHashMap<>();
    static volatile long sink;

    static void addDigests() {
        for (String name : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512", "SHA3-256"}) {
            try {
                MessageDigest digest = MessageDigest.getInstance(name);
                kinds.put(name, size -> {
                    digest.update(bytes, 0, size);
                    return 0;
                });
            } catch (GeneralSecurityException absent) {
                continue;
            }
        }
    }

    static void addCiphers() throws Exception {
        SecretKeySpec key = new SecretKeySpec(new byte[16], "AES");
        for (String mode : new String[] {"ECB", "CBC", "CTR", "GCM"}) {
            Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
            if (mode.equals("ECB")) {
                cipher.init(Cipher.ENCRYPT_MODE, key);
            } else if (mode.equals("GCM")) {
                cipher.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, new byte[12]));
            } else {
                cipher.init(Cipher.DECRYPT_MODE, key, new IvParameterSpec(new byte[16]));
            }
            kinds.put("AES-" + mode, size -> cipher.update(bytes, 0, size, output));
        }
    }

    static void addChecksum(String name, Checksum sum) {
        kinds.put(name, size -> {
            sum.update(bytes, 0, size);
            return sum.getValue();
        });
    }

    static void addNumbers() {
        BigInteger small = BigInteger.ONE.shiftLeft(700).subtract(BigInteger.TEN).setBit(0);
        BigInteger large = new BigInteger(2048, new Random(1)).setBit(0), less =
                                                                              large.shiftRight(3);
        BigInteger three = BigInteger.valueOf(3);
        kinds.put("multiply", size -> large.multiply(less).signum());
        kinds.put("square", size -> large.multiply(large).signum());
        kinds.put("modPow", size -> small.modPow(three, size == SMALL ? small : large).signum());
        kinds.put("pow", size -> (long)(Math.pow(sink, 0.3) + Math.sin(sink) + Math.log(sink)));
    }

    static void addArrays() {
        Object[] objects = new Object[LARGE];
        String[] strings = new String[LARGE];
        Arrays.fill(objects, "");
        byte[] same = bytes.clone();
        kinds.put("copy", size -> {
            System.arraycopy(bytes, 0, output, 1, size);
            return 0;
        });
        kinds.put("checked-copy", size -> {
            System.arraycopy(objects, 0, strings, 0, size);
            return 0;
        });
        kinds.put("equals", size -> Arrays.equals(bytes, same) ? 1 : 0);
        kinds.put("base64", size -> Base64.getEncoder().encode(Arrays.copyOf(bytes, size), output));
    }

    static void addStrings() {
        String small = new String(new char[SMALL]), large = new String(new char[LARGE]);
        String other = large + "x", tiny = "abcdefg";
        kinds.put("indexOf", size -> (size == SMALL ? small : large).indexOf("needle"));
        String[] needles = {"fg", "cd"};
        kinds.put("short-indexOf", size -> {
            long sum = 0;
            for (int i = 0; i < 20; i++) {
                sum += tiny.indexOf(needles[i & 1]);
            }
            return sum;
        });
        kinds.put("compareTo", size -> (size == SMALL ? small : large).compareTo(other));
        kinds.put("decode", size -> new String(bytes, 0, size, StandardCharsets.UTF_8).length());
    }

    static void repeat(Work work, int size, int times) {
        try {
            for (int i = 0; i < times; i++) {
                sink += work.run(size) + 1;
            }
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
    }

    static void measure(Work work, long nanos) {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        while (clock.getCurrentThreadCpuTime() < nanos) {
            repeat(work, LARGE, 100);
        }
    }

    public static void main(String[] args) throws Exception {
        addDigests();
        addCiphers();
        addChecksum("CRC32", new CRC32());
        addChecksum("Adler32", new Adler32());
        addNumbers();
        addArrays();
        addStrings();
        long nanos = Long.parseLong(args[0]) * 1_000_000;
        for (Map.Entry<String, Work> kind : kinds.entrySet()) {
            repeat(kind.getValue(), SMALL, 11000);
            Thread thread = new Thread(() -> measure(kind.getValue(), nanos), kind.getKey());
            thread.start();
            thread.join();
            System.out.println(kind.getKey());
        }
    }
}
