package com.example.campaigns;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Mended: a set finds the duplicates. */
final class Audience {
    private Audience() { }

    static List<String> merge(List<List<String>> segments) {
        Set<String> recipients = new LinkedHashSet<>();
        segments.forEach(recipients::addAll);
        return new ArrayList<>(recipients);
    }
}
