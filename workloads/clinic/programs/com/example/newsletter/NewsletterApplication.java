package com.example.newsletter;

import com.example.platform.SpringServer;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Renders previews of a newsletter. */
@SpringBootApplication
public class NewsletterApplication {
    public static void main(String[] args) {
        SpringServer.run(NewsletterApplication.class);
    }
}
