import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.Security;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.zip.Adler32;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Calls methods that HotSpot replaces with hand-written machine code, and loops that it vectorises. */
public final class Intrinsics {
    static final String[] DIGESTS = {"MD5", "SHA-1", "SHA-256", "SHA-512", "SHA3-256"};
    static final Random random = new Random(1);
    static final byte[] data = new byte[2048], nonce = new byte[16];
    static final int[] numbers = new int[1024], sorted = new int[1024];
    static final float[] reals = new float[1024];
    static final Object[] objects = new Object[512], strings = new String[512];
    static final BigInteger modulus = new BigInteger(1024, random).setBit(0), big = new BigInteger(2000, random);
    static final String latin = big.toString(36), wide = latin + '\u20ac';
    static volatile Object kept;
    static long sink;

    static void encrypt(String name, String keyType, AlgorithmParameterSpec parameters)
            throws GeneralSecurityException {
        SecretKeySpec key = new SecretKeySpec(data, 0, keyType.equals("AES") ? 16 : 32, keyType);
        Cipher cipher = Cipher.getInstance(name);
        cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
        byte[] secret = cipher.doFinal(data);
        cipher = Cipher.getInstance(name);
        cipher.init(Cipher.DECRYPT_MODE, key, parameters);
        kept = cipher.doFinal(secret);
    }

    static void ciphers(boolean withChaCha) throws GeneralSecurityException {
        random.nextBytes(nonce);
        encrypt("AES/ECB/NoPadding", "AES", null);
        encrypt("AES/CBC/NoPadding", "AES", new IvParameterSpec(nonce));
        encrypt("AES/CTR/NoPadding", "AES", new IvParameterSpec(nonce));
        encrypt("AES/GCM/NoPadding", "AES", new GCMParameterSpec(128, nonce, 0, 12));
        if (withChaCha) encrypt("ChaCha20-Poly1305", "ChaCha20", new IvParameterSpec(nonce, 0, 12));
    }

    static void hashes(MessageDigest[] digests) {
        for (MessageDigest digest : digests) kept = digest.digest(data);
        Adler32 adler = new Adler32();
        for (int i = 0; i < 10; i++) adler.update(data, 0, data.length);
        sink += adler.getValue() + Arrays.hashCode(data) + Arrays.hashCode(numbers);
    }

    static void bigNumbers() {
        kept = big.multiply(modulus).shiftLeft(77).shiftRight(13).pow(2);
        kept = big.modPow(BigInteger.valueOf(65_537), modulus);
    }

    static void text(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        String copy = new String(Base64.getDecoder().decode(Base64.getEncoder().encode(bytes)), StandardCharsets.UTF_8);
        sink += copy.indexOf("needle") + copy.indexOf('#') + copy.compareTo(text) + copy.hashCode();
        sink += copy.equals(text) ? 1 : 0;
        kept = new String(copy.toCharArray()).getBytes(StandardCharsets.ISO_8859_1);
    }

    static void vectors() {
        for (int i = 0; i < reals.length; i++) reals[i] = reals[i] * 0.5f + numbers[i];
        for (int number : numbers) sink += Integer.bitCount(number);
        Arrays.fill(sorted, (int) sink);
        System.arraycopy(numbers, 0, sorted, 0, 256);
        Arrays.sort(sorted);
        sink += Arrays.equals(sorted, numbers) ? 1 : 0;
        System.arraycopy(objects, 0, strings, 0, objects.length);
        kept = strings.clone();
    }

    static void functions() {
        for (int i = 1; i < 50; i++) sink += (long) (Math.exp(i) + Math.log(i) + Math.log10(i) + Math.tan(i));
    }

    public static void main(String[] args) throws Exception {
        random.nextBytes(data);
        Arrays.setAll(numbers, i -> random.nextInt());
        Arrays.fill(objects, latin);
        boolean withChaCha = Security.getProviders("Cipher.ChaCha20-Poly1305") != null;
        String[] names = Arrays.stream(DIGESTS).filter(name -> Security.getProviders("MessageDigest." + name) != null)
                .toArray(String[]::new);
        MessageDigest[] digests = new MessageDigest[names.length];
        for (int i = 0; i < names.length; i++) digests[i] = MessageDigest.getInstance(names[i]);
        Work.repeat(args, () -> {
            ciphers(withChaCha);
            hashes(digests);
            bigNumbers();
            for (int i = 0; i < 10; i++) text(i % 2 == 0 ? latin : wide);
            vectors();
            functions();
        });
    }
}
