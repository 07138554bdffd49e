package com.example.relay;

record Message(int recipient, String text) { }
