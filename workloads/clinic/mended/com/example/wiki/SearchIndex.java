package com.example.wiki;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Mended: only the pages that were edited are indexed again. */
final class SearchIndex {
    private final ReadWriteLock lock = new ReentrantReadWriteLock();
    private final Map<String, List<Integer>> pagesByWord = new HashMap<>();
    private final PageStore pages;

    SearchIndex(PageStore pages) {
        this.pages = pages;
    }

    List<Integer> find(String word) {
        lock.readLock().lock();
        try {
            return List.copyOf(pagesByWord.getOrDefault(word, List.of()));
        } finally {
            lock.readLock().unlock();
        }
    }

    void refresh() {
        for (PageStore.Edit edit : pages.takeEdits()) {
            Integer page = edit.page();
            lock.writeLock().lock();
            try {
                for (String word : edit.before().split(" ")) pagesWith(word).remove(page);
                for (String word : edit.after().split(" ")) pagesWith(word).add(page);
            } finally {
                lock.writeLock().unlock();
            }
        }
    }

    private List<Integer> pagesWith(String word) {
        return pagesByWord.computeIfAbsent(word, key -> new ArrayList<>());
    }
}
