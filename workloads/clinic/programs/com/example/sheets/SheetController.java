package com.example.sheets;

import com.example.platform.SampleData;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class SheetController {
    private final List<String> cells = IntStream.range(0, 20_000)
            .mapToObj(cell -> cell % 4 == 0 ? String.valueOf(cell) : SampleData.word(cell)).toList();

    record Summary(long sum, int texts) { }

    @GetMapping("/sheet/summary")
    Summary summary(@RequestParam int id) {
        long sum = 0;
        int texts = 0;
        for (String cell : range(id, 400)) {
            if (CellParser.parse(cell) instanceof Long number) sum += number;
            else texts++;
        }
        return new Summary(sum, texts);
    }

    @GetMapping("/sheet/row")
    List<String> row(@RequestParam int id) {
        return range(id, 30);
    }

    private List<String> range(int id, int size) {
        int first = id % (cells.size() - size);
        return cells.subList(first, first + size);
    }
}
