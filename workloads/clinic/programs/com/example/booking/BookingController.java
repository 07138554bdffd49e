package com.example.booking;

import java.sql.SQLException;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class BookingController {
    private static final int BOOKINGS = 5000;

    private final BookingService service;
    private final BookingRepository bookings;

    BookingController(BookingService service, BookingRepository bookings) {
        this.service = service;
        this.bookings = bookings;
    }

    @GetMapping("/bookings/confirm")
    boolean confirm(@RequestParam int id) throws SQLException {
        return service.confirm(id % BOOKINGS);
    }

    @GetMapping("/bookings")
    BookingRepository.Booking show(@RequestParam int id) throws SQLException {
        return bookings.find(id % BOOKINGS);
    }
}
