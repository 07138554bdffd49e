package com.example.sheets;

final class CellParser {
    private CellParser() { }

    /** Returns a Long, or else the text. */
    static Object parse(String text) {
        try {
            return Long.valueOf(text);
        } catch (NumberFormatException e) {
            return text;
        }
    }
}
