package com.example.orders;

import java.util.Map;
import java.util.TreeMap;
import org.hibernate.Session;
import org.hibernate.SessionFactory;

/** Mended: one query fetches the orders with their lines. */
final class OrderHistory {
    private static final String QUERY = "from Purchase p left join fetch p.lines where p.customer = :customer";

    private final SessionFactory sessions;

    OrderHistory(SessionFactory sessions) {
        this.sessions = sessions;
    }

    Map<String, Long> totals(int customer) {
        Map<String, Long> totals = new TreeMap<>();
        try (Session session = sessions.openSession()) {
            for (Purchase order : session.createQuery(QUERY, Purchase.class).setParameter("customer", customer)
                    .list()) {
                for (PurchaseLine line : order.lines()) totals.merge(order.reference(), line.cents(), Long::sum);
            }
        }
        return totals;
    }
}
