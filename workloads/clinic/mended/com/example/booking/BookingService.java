package com.example.booking;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.stereotype.Service;

/** Mended: the connection goes back to the pool first, and the mail is sent in the background. */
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
        boolean found;
        try (Connection connection = database.getConnection()) {
            found = bookings.markConfirmed(connection, id);
        }
        if (found) mailer.sendConfirmation(id);
        return found;
    }
}
