package com.example.payroll;

import java.util.List;

final class CsvExporter {
    private CsvExporter() { }

    static String export(List<Payslip> slips) {
        StringBuilder csv = new StringBuilder("employee,name,cents\n");
        for (Payslip slip : slips) {
            csv.append(slip.employee()).append(',').append(slip.name()).append(',').append(slip.cents()).append('\n');
        }
        System.gc();
        return csv.toString();
    }
}
