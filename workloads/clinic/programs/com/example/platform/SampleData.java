package com.example.platform;

import java.util.List;
import java.util.stream.IntStream;

/** Made-up text that is the same in every run. */
public final class SampleData {
    private static final String[] SYLLABLES = "ba ce di fo gu ha ke li mo nu pa re si to vu za".split(" ");

    private SampleData() { }

    /** One of 65,536 words. */
    public static String word(int number) {
        int mixed = number * 40_503;
        return SYLLABLES[mixed & 15] + SYLLABLES[mixed >> 4 & 15] + SYLLABLES[mixed >> 8 & 15]
                + SYLLABLES[mixed >> 12 & 15];
    }

    public static List<String> words(int first, int count) {
        return IntStream.range(first, first + count).mapToObj(SampleData::word).toList();
    }

    public static String sentence(int first, int words) {
        return String.join(" ", words(first, words));
    }
}
