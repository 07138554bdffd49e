package com.example.webhooks;

import java.util.List;
import java.util.Map;

record PaymentEvent(long id, Status status, Payer payer, Money total, List<Item> items, Map<String, String> labels) {
    enum Status { AUTHORIZED, CAPTURED, REFUNDED }

    record Payer(String name, String email, Address address) { }

    record Address(String street, String city, String postcode, String country) { }

    record Money(long cents, String currency) { }

    record Item(String article, int quantity, Money price) { }
}
