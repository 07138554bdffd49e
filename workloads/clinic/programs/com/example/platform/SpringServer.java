package com.example.platform;

import java.util.Map;
import org.springframework.boot.SpringApplication;

/** Runs a Spring Boot application on a free port. */
public final class SpringServer {
    private SpringServer() { }

    public static void run(Class<?> application) {
        SpringApplication spring = new SpringApplication(application, PlatformController.class);
        spring.setDefaultProperties(Map.of("server.address", "127.0.0.1", "server.port", 0,
                "server.tomcat.basedir", "tomcat", "spring.main.banner-mode", "off"));
        Platform.announce(spring.run().getEnvironment().getRequiredProperty("local.server.port", Integer.class));
    }
}
