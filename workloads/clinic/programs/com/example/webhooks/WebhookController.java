package com.example.webhooks;

import com.example.platform.SampleData;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class WebhookController {
    private static final String PAYLOAD = """
            {"id": %d, "status": "CAPTURED", "version": 3, "total": {"cents": 2400, "currency": "EUR"},
             "payer": {"name": "%s", "email": "payer@example.com",
                       "address": {"street": "1 Main Street", "city": "Town", "postcode": "1000", "country": "NL"}},
             "items": [{"article": "tea", "quantity": 2, "price": {"cents": 1200, "currency": "EUR"}}],
             "labels": {"channel": "web"}}
            """;

    private final List<String> inbox = IntStream.range(0, 500)
            .mapToObj(id -> PAYLOAD.formatted(id, SampleData.word(id))).toList();
    private final Map<String, Long> takings = new ConcurrentHashMap<>();
    private final EventReader reader;

    WebhookController(EventReader reader) {
        this.reader = reader;
    }

    @GetMapping("/events/accept")
    long accept(@RequestParam int id) throws IOException {
        PaymentEvent event = reader.read(inbox.get(id % inbox.size()));
        takings.merge(event.total().currency(), event.total().cents(), Long::sum);
        return event.id();
    }

    @GetMapping("/takings")
    Map<String, Long> takings() {
        return takings;
    }
}
