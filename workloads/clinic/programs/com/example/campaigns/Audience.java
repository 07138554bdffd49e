package com.example.campaigns;

import java.util.ArrayList;
import java.util.List;

final class Audience {
    private Audience() { }

    static List<String> merge(List<List<String>> segments) {
        List<String> recipients = new ArrayList<>();
        for (List<String> segment : segments) {
            for (String recipient : segment) {
                if (!recipients.contains(recipient)) recipients.add(recipient);
            }
        }
        return recipients;
    }
}
