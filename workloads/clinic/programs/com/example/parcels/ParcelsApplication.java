package com.example.parcels;

import com.example.platform.SampleData;
import com.example.platform.TomcatServer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Follows parcels through depots. */
public final class ParcelsApplication {
    private static final int PARCELS = 20_000;
    private static final int PARCELS_IN_A_VAN = 150;

    private ParcelsApplication() { }

    public static void main(String[] args) throws Exception {
        ParcelTracker tracker = new ParcelTracker();
        TomcatServer.run(Map.of(
                "/arrival", id -> tracker.arrive(SampleData.word(id % 40), manifest(id)),
                "/parcel", id -> tracker.locate(id % PARCELS)));
    }

    private static List<Integer> manifest(int van) {
        return IntStream.range(van, van + PARCELS_IN_A_VAN).mapToObj(parcel -> parcel % PARCELS).toList();
    }
}
