package com.example.parcels;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Mended: one line for each van, and the details only at debug level. */
final class ParcelTracker {
    private static final Logger LOG = LoggerFactory.getLogger(ParcelTracker.class);

    private final Map<Integer, String> depots = new ConcurrentHashMap<>();

    int arrive(String depot, List<Integer> parcels) {
        for (Integer parcel : parcels) {
            String previous = depots.put(parcel, depot);
            LOG.debug("Parcel {} moved from {} to {}", parcel, previous, depot);
        }
        LOG.info("{} parcels arrived at {}", parcels.size(), depot);
        return parcels.size();
    }

    String locate(int parcel) {
        return depots.getOrDefault(parcel, "unknown");
    }
}
