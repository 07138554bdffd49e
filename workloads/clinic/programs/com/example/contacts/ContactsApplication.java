package com.example.contacts;

import com.example.platform.SpringServer;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Checks address books before they are imported. */
@SpringBootApplication
public class ContactsApplication {
    public static void main(String[] args) {
        SpringServer.run(ContactsApplication.class);
    }
}
