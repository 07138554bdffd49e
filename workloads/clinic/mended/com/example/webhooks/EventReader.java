package com.example.webhooks;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.springframework.stereotype.Component;

/** Mended: all requests share one mapper. */
@Component
class EventReader {
    private final ObjectMapper mapper = new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    PaymentEvent read(String payload) throws IOException {
        return mapper.readValue(payload, PaymentEvent.class);
    }
}
