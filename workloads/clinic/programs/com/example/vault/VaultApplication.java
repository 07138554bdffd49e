package com.example.vault;

import com.example.platform.JdkServer;
import com.example.platform.SampleData;
import java.util.Map;

/** Checks passwords. Its code is sound, but its container's CPU limit is too low for it. */
public final class VaultApplication {
    private VaultApplication() { }

    public static void main(String[] args) throws Exception {
        JdkServer.run(Map.of(
                "/login", id -> Passwords.hash(SampleData.word(id), id),
                "/hint", id -> SampleData.sentence(id, 3)));
    }
}
