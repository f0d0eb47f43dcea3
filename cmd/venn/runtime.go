package main

import (
	"os"
	"runtime"
)

// ballast is never touched, so it is not resident. The engine keeps most data
// outside the Go heap, and a heap that small would be collected every few milliseconds.
var ballast []byte

// tuneRuntime suits the Go runtime to a set server, wherever the environment leaves the choice open.
func tuneRuntime() {
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, 32<<20)
		runtime.KeepAlive(ballast)
	}
	// A goroutine keeps its processor for much of an fsync, and under load one is always in an fsync.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	}
}
