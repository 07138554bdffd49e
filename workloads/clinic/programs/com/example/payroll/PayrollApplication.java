package com.example.payroll;

import com.example.platform.SampleData;
import com.example.platform.TomcatServer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Shows payslips, and exports them for each department. */
public final class PayrollApplication {
    private static final int DEPARTMENT = 1000;

    private PayrollApplication() { }

    public static void main(String[] args) throws Exception {
        List<Payslip> slips = IntStream.range(0, 150 * DEPARTMENT)
                .mapToObj(id -> new Payslip(id, SampleData.sentence(id, 2), 250_000 + id % 9000)).toList();
        TomcatServer.run(Map.of(
                "/export", id -> CsvExporter.export(slips.subList(id % 150 * DEPARTMENT, (id % 150 + 1) * DEPARTMENT)),
                "/payslip", id -> slips.get(id % slips.size())));
    }
}
