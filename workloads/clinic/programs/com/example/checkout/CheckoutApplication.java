package com.example.checkout;

import com.example.platform.Backends;
import com.example.platform.SpringServer;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** Prices a basket with the help of two other services. */
@SpringBootApplication
public class CheckoutApplication {
    public static void main(String[] args) {
        SpringServer.run(CheckoutApplication.class);
    }

    @Bean
    RestClient restClient(RestClient.Builder builder) {
        return builder.requestFactory(new SimpleClientHttpRequestFactory()).baseUrl(Backends.uri("/")).build();
    }
}
