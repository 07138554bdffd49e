package com.example.speller;

import com.example.platform.JdkServer;
import com.example.platform.SampleData;
import java.util.Map;

/** Checks spelling with a helper program. */
public final class SpellerApplication {
    private SpellerApplication() { }

    public static void main(String[] args) throws Exception {
        Dictionary dictionary = new Dictionary();
        JdkServer.run(Map.of(
                "/check", id -> dictionary.knows(SampleData.word(id % 20)),
                "/sample", id -> SampleData.sentence(id, 12)));
    }
}
