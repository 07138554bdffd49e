package com.example.sheets;

/** Mended: it looks before it parses. */
final class CellParser {
    private CellParser() { }

    /** Returns a Long, or else the text. */
    static Object parse(String text) {
        if (text.isEmpty() || Character.isLetter(text.charAt(0))) return text;
        try {
            return Long.valueOf(text);
        } catch (NumberFormatException e) {
            return text;
        }
    }
}
