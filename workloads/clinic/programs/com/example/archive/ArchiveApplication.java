package com.example.archive;

import com.example.platform.TomcatServer;
import java.util.Map;

/** Stores documents, and checks that they are intact. */
public final class ArchiveApplication {
    private ArchiveApplication() { }

    public static void main(String[] args) throws Exception {
        DocumentStore store = new DocumentStore();
        TomcatServer.run(Map.of("/document/verify", store::verify, "/document", store::describe));
    }
}
