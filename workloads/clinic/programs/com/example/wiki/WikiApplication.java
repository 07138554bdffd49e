package com.example.wiki;

import com.example.platform.SampleData;
import com.example.platform.Threads;
import com.example.platform.TomcatServer;
import java.util.Map;

/** Edits and searches pages. */
public final class WikiApplication {
    private static final int PAGES = 30_000;

    private WikiApplication() { }

    public static void main(String[] args) throws Exception {
        PageStore pages = new PageStore();
        for (int page = 0; page < PAGES; page++) pages.save(page, SampleData.sentence(page * 31, 25));
        SearchIndex index = new SearchIndex(pages);
        index.refresh();
        Threads.every(3000, "indexer", index::refresh);
        TomcatServer.run(Map.of(
                "/search", id -> index.find(SampleData.word(id)),
                "/edit", id -> pages.save(id % PAGES, SampleData.sentence(id, 25))));
    }
}
