package com.example.orders;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "purchase_line")
public class PurchaseLine {
    @Id
    private int id;
    private long cents;

    long cents() {
        return cents;
    }
}
