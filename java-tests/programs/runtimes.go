// The half of Runtimes.java that is written in Go.
package main

import "C"

import (
	"crypto/sha256"
	"unsafe"
)

var nowhere *[sha256.Size]byte

// Works for a while, and then stores through nil.
func panics() (did bool) {
	defer func() { did = recover() != nil }()
	var sum [sha256.Size]byte
	for i := 0; i < 1000; i++ {
		sum = sha256.Sum256(append(make([]byte, i), sum[:]...))
	}
	*nowhere = sum
	return false
}

// One fault is on a thread of Go's own, and the others on the caller's.
//
//export Java_Runtimes_faultInGo
func Java_Runtimes_faultInGo(jni, class unsafe.Pointer, times C.int) (count C.int) {
	results := make(chan bool, times)
	go func() { results <- panics() }()
	for i := C.int(1); i < times; i++ {
		results <- panics()
	}
	for i := C.int(0); i < times; i++ {
		if <-results {
			count++
		}
	}
	return count
}

func main() {}
