package com.example.speller;

import java.io.IOException;
import java.io.UncheckedIOException;

/** A child process for each thread, which takes 90 ms to answer a line. It ends when its input does. */
final class Helper {
    private static final ThreadLocal<Process> PROCESS = ThreadLocal.withInitial(Helper::start);

    private Helper() { }

    private static Process start() {
        try {
            return new ProcessBuilder("sh", "-c", "while read word; do sleep 0.09; echo known; done").start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String ask(String word) throws IOException {
        Process process = PROCESS.get();
        process.outputWriter().append(word).append('\n').flush();
        return process.inputReader().readLine();
    }
}
