package com.example.webhooks;

import com.example.platform.SpringServer;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Takes in a payment provider's events. */
@SpringBootApplication
public class WebhooksApplication {
    public static void main(String[] args) {
        SpringServer.run(WebhooksApplication.class);
    }
}
