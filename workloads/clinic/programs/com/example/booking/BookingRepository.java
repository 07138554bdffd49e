package com.example.booking;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.stereotype.Repository;

@Repository
class BookingRepository {
    private final DataSource database;

    record Booking(int id, String guest, boolean confirmed) { }

    BookingRepository(DataSource database) {
        this.database = database;
    }

    Booking find(int id) throws SQLException {
        try (Connection connection = database.getConnection();
                PreparedStatement query = connection.prepareStatement("select * from booking where id = ?")) {
            query.setInt(1, id);
            ResultSet row = query.executeQuery();
            return row.next() ? new Booking(id, row.getString("guest"), row.getBoolean("confirmed")) : null;
        }
    }

    boolean markConfirmed(Connection connection, int id) throws SQLException {
        try (PreparedStatement update =
                connection.prepareStatement("update booking set confirmed = true where id = ?")) {
            update.setInt(1, id);
            return update.executeUpdate() == 1;
        }
    }
}
