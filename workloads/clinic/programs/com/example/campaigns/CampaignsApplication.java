package com.example.campaigns;

import com.example.platform.JdkServer;
import com.example.platform.SampleData;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Works out whom a campaign reaches. */
public final class CampaignsApplication {
    private CampaignsApplication() { }

    public static void main(String[] args) throws Exception {
        List<List<String>> segments = IntStream.range(0, 40).mapToObj(id -> SampleData.words(id * 600, 900)).toList();
        JdkServer.run(Map.of(
                "/reach", id -> Audience.merge(segments.subList(id % 37, id % 37 + 3)).size(),
                "/segment", id -> segments.get(id % segments.size()).subList(0, 50)));
    }
}
