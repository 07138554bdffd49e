package com.example.booking;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.stereotype.Service;

@Service
class BookingService {
    private final DataSource database;
    private final BookingRepository bookings;
    private final Mailer mailer;

    BookingService(DataSource database, BookingRepository bookings, Mailer mailer) {
        this.database = database;
        this.bookings = bookings;
        this.mailer = mailer;
    }

    boolean confirm(int id) throws SQLException {
        try (Connection connection = database.getConnection()) {
            boolean found = bookings.markConfirmed(connection, id);
            if (found) mailer.sendConfirmation(id).join();
            return found;
        }
    }
}
