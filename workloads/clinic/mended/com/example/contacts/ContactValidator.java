package com.example.contacts;

import java.util.regex.Pattern;
import org.springframework.stereotype.Component;

/** Mended: the pattern is compiled once. */
@Component
class ContactValidator {
    private static final Pattern ADDRESS = Pattern.compile(
            "(?i)(?!(?:abuse|admin|billing|bounces?|daemon|help|hostmaster|info|jobs"
            + "|mailer-daemon|marketing|no-?reply|postmaster|press|privacy|root|sales|security|support|webmaster)@)"
            + "[a-z0-9_%+-]{1,64}(?:\\.[a-z0-9_%+-]{1,64})*@(?:[a-z0-9-]{1,63}\\.)+"
            + "(?:com|org|net|edu|gov|info|biz|io|dev|app|eu|de|fr|uk|nl|es|it|pl|se|ch|at|jp|cn|in|br|au|ca|us)");

    boolean isDeliverable(String email) {
        return ADDRESS.matcher(email.strip()).matches();
    }
}
