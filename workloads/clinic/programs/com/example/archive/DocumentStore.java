package com.example.archive;

import com.example.platform.SampleData;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

final class DocumentStore {
    private final List<Document> documents = IntStream.range(0, 24).mapToObj(DocumentStore::scan).toList();

    private record Document(String title, byte[] content, long checksum) { }

    boolean verify(int id) {
        Document document = documents.get(id % documents.size());
        return Checksum.crc32(document.content()) == document.checksum();
    }

    Map<String, Object> describe(int id) {
        Document document = documents.get(id % documents.size());
        return Map.of("title", document.title(), "bytes", document.content().length);
    }

    private static Document scan(int id) {
        byte[] content = new byte[300_000 + id * 8000];
        new Random(id).nextBytes(content);
        return new Document(SampleData.sentence(id, 4), content, Checksum.crc32(content));
    }
}
