package com.example.speller;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

final class Dictionary {
    private final Map<String, Boolean> answers = new ConcurrentHashMap<>();

    boolean knows(String word) throws IOException {
        if (!answers.containsKey(word)) answers.put(word, "known".equals(Helper.ask(word)));
        return answers.get(word);
    }
}
