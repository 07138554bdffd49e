package com.example.payroll;

record Payslip(int employee, String name, long cents) { }
