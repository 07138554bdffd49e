package com.example.helpdesk;

import com.example.platform.SampleData;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

final class TicketService {
    private static final int CUSTOMERS = 500;

    private final Map<Integer, Ticket> latest = new ConcurrentHashMap<>();
    private final TicketNumbers numbers;

    record Ticket(long number, String subject) { }

    TicketService(TicketNumbers numbers) {
        this.numbers = numbers;
    }

    Ticket open(int customer) throws IOException {
        Ticket ticket = new Ticket(numbers.next(), SampleData.sentence(customer, 8));
        latest.put(customer % CUSTOMERS, ticket);
        return ticket;
    }

    Ticket latestOf(int customer) {
        return latest.get(customer % CUSTOMERS);
    }
}
