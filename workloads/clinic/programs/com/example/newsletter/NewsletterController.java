package com.example.newsletter;

import com.example.platform.SampleData;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class NewsletterController {
    private final PreviewService previews;

    NewsletterController(PreviewService previews) {
        this.previews = previews;
    }

    @GetMapping("/preview")
    String preview(@RequestParam int id) {
        return previews.render(articles(id, 60));
    }

    @GetMapping("/articles")
    List<String> list(@RequestParam int id) {
        return articles(id, 10);
    }

    private static List<String> articles(int first, int count) {
        return IntStream.range(first, first + count).mapToObj(id -> SampleData.sentence(id, 20)).toList();
    }
}
