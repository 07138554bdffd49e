package com.example.wiki;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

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
        if (pages.takeEdits().isEmpty()) return;
        lock.writeLock().lock();
        try {
            pagesByWord.values().forEach(List::clear);
            for (Map.Entry<Integer, String> page : pages.all().entrySet()) {
                for (String word : page.getValue().split(" ")) {
                    pagesByWord.computeIfAbsent(word, key -> new ArrayList<>()).add(page.getKey());
                }
            }
        } finally {
            lock.writeLock().unlock();
        }
    }
}
