package com.example.orders;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.OneToMany;
import java.util.List;

@Entity
public class Purchase {
    @Id
    private int id;
    private int customer;
    private String reference;
    @OneToMany
    @JoinColumn(name = "purchase")
    private List<PurchaseLine> lines;

    String reference() {
        return reference;
    }

    List<PurchaseLine> lines() {
        return lines;
    }
}
