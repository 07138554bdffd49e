package com.example.booking;

import com.example.platform.Backends;
import com.example.platform.SpringServer;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Confirms hotel bookings. */
@SpringBootApplication
public class BookingApplication {
    public static void main(String[] args) {
        SpringServer.run(BookingApplication.class);
    }

    @Bean
    DataSource dataSource() {
        return Backends.database(4);
    }
}
