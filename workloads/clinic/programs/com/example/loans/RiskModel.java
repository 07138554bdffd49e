package com.example.loans;

import java.util.Random;

final class RiskModel {
    private final double[] exposures = new Random(1).doubles(6000).toArray();
    private volatile double risk;

    void update() {
        risk = covariance(exposures);
    }

    double rate() {
        return 0.03 + risk / 1e9;
    }

    private static double covariance(double[] exposures) {
        double sum = 0;
        for (int i = 0; i < exposures.length; i++) {
            for (int j = 0; j < exposures.length; j++) sum = sum * 0.999_999 + exposures[i] * exposures[j];
        }
        return sum;
    }
}
