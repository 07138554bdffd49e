package com.example.newsletter;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Service;

/** Mended: a finished draft is forgotten. */
@Service
class PreviewService {
    private final Map<UUID, StringBuilder> drafts = new ConcurrentHashMap<>();

    String render(List<String> articles) {
        UUID job = UUID.randomUUID();
        StringBuilder html = new StringBuilder(16_384);
        drafts.put(job, html);
        try {
            for (String article : articles) html.append("<p>").append(article).append("</p>\n");
            return html.toString();
        } finally {
            drafts.remove(job);
        }
    }
}
