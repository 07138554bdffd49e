package com.example.speller;

import java.io.IOException;

final class Dictionary {
    boolean knows(String word) throws IOException {
        return "known".equals(Helper.ask(word));
    }
}
