package com.example.wallets;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;

final class Ledger {
    private final DataSource database;

    Ledger(DataSource database) {
        this.database = database;
    }

    boolean isFrozen(Wallet wallet) {
        try (Connection connection = database.getConnection();
                PreparedStatement query = connection.prepareStatement("select 1 from frozen_wallet where id = ?")) {
            query.setInt(1, wallet.id());
            return query.executeQuery().next();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
