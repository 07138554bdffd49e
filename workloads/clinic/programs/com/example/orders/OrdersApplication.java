package com.example.orders;

import com.example.platform.Backends;
import com.example.platform.TomcatServer;
import java.util.Map;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.AvailableSettings;
import org.hibernate.cfg.Configuration;

/** Shows customers their orders, with Hibernate. */
public final class OrdersApplication {
    private static final int CUSTOMERS = 100;

    private OrdersApplication() { }

    public static void main(String[] args) throws Exception {
        Configuration hibernate = new Configuration().addAnnotatedClass(Purchase.class)
                .addAnnotatedClass(PurchaseLine.class);
        hibernate.getProperties().put(AvailableSettings.JAKARTA_NON_JTA_DATASOURCE, Backends.database(10));
        SessionFactory sessions = hibernate.buildSessionFactory();
        OrderHistory history = new OrderHistory(sessions);
        TomcatServer.run(Map.of(
                "/orders", id -> history.totals(id % CUSTOMERS),
                "/order", id -> sessions.fromSession(session -> session.find(Purchase.class, id % 1000).reference())));
    }
}
