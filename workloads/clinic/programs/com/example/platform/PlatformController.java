package com.example.platform;

import java.util.Map;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The common endpoints, for Spring. */
@RestController
class PlatformController {
    private final Platform platform = new Platform();

    @GetMapping("/account")
    Accounts.Account account(@RequestParam int id) {
        return platform.account(id);
    }

    @GetMapping("/status")
    Map<String, Number> status() {
        return platform.status();
    }
}
