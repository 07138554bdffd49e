package com.example.sheets;

import com.example.platform.SpringServer;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Sums up spreadsheets. */
@SpringBootApplication
public class SheetsApplication {
    public static void main(String[] args) {
        SpringServer.run(SheetsApplication.class);
    }
}
