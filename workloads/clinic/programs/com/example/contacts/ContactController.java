package com.example.contacts;

import com.example.platform.SampleData;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ContactController {
    private final List<Contact> contacts = IntStream.range(0, 5000).mapToObj(id -> new Contact(SampleData.word(id),
            SampleData.word(id + 7) + (id % 40 == 0 ? " at " : "@") + "example.com")).toList();
    private final ContactValidator validator;

    record Contact(String name, String email) { }

    ContactController(ContactValidator validator) {
        this.validator = validator;
    }

    @GetMapping("/contacts/invalid")
    List<Contact> invalid(@RequestParam int id) {
        return page(id, 200).stream().filter(contact -> !validator.isDeliverable(contact.email())).toList();
    }

    @GetMapping("/contacts")
    List<Contact> list(@RequestParam int id) {
        return page(id, 25);
    }

    private List<Contact> page(int id, int size) {
        int first = id % (contacts.size() - size);
        return contacts.subList(first, first + size);
    }
}
