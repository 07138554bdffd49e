package com.example.helpdesk;

import com.example.platform.TomcatServer;
import java.util.Map;

/** Opens and shows support tickets. */
public final class HelpdeskApplication {
    private HelpdeskApplication() { }

    public static void main(String[] args) throws Exception {
        TicketService tickets = new TicketService(new TicketNumbers());
        TomcatServer.run(Map.of("/tickets/open", tickets::open, "/tickets", tickets::latestOf));
    }
}
