package com.example.wiki;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;

final class PageStore {
    private final Map<Integer, String> pages = new ConcurrentHashMap<>();
    private final BlockingQueue<Edit> edits = new LinkedBlockingQueue<>();

    record Edit(int page, String before, String after) { }

    int save(int page, String text) {
        pages.compute(page, (key, before) -> {
            edits.add(new Edit(page, before == null ? "" : before, text));
            return text;
        });
        return page;
    }

    Map<Integer, String> all() {
        return pages;
    }

    /** The edits since the last call. */
    List<Edit> takeEdits() {
        List<Edit> taken = new ArrayList<>();
        edits.drainTo(taken);
        return taken;
    }
}
