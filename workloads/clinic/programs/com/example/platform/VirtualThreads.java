package com.example.platform;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The programs are compiled for Java 17, which has no virtual threads. */
public final class VirtualThreads {
    private VirtualThreads() { }

    public static ExecutorService perTask() throws ReflectiveOperationException {
        return (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    }
}
