package com.example.loans;

import com.example.platform.JdkServer;
import com.example.platform.SampleData;
import com.example.platform.Threads;
import java.util.Map;

/** Offers loans, at a rate that follows the risk of the whole portfolio. */
public final class LoansApplication {
    private LoansApplication() { }

    public static void main(String[] args) throws Exception {
        RiskModel model = new RiskModel();
        Threads.every(500, "risk", model::update);
        JdkServer.run(Map.of(
                "/offer", id -> Map.of("rate", model.rate(), "terms", SampleData.sentence(id, 1500)),
                "/rate", id -> model.rate()));
    }
}
