package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// heapFloor is how much garbage may gather between collections, however small the heap.
// The engine keeps most data outside the Go heap, which would otherwise be collected every few milliseconds.
const heapFloor = 32 << 20

// tuneRuntime suits the Go runtime to a set server, wherever the environment leaves the choice open.
func tuneRuntime() {
	if os.Getenv("GOGC") == "" {
		go keepHeapFloor()
	}
	// A goroutine keeps its processor for much of an fsync, and under load one is always in an fsync.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	}
}

// keepHeapFloor also gives the garbage back to the system once a burst of work is over.
func keepHeapFloor() {
	ballast := make([]byte, heapFloor) // never touched, so not resident
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	last, freed := uint64(heapFloor), uint64(heapFloor)
	for range time.Tick(time.Second) {
		metrics.Read(allocated)
		now := allocated[0].Value.Uint64()
		if idle := now-last < 1<<20; idle && now-freed > 2*heapFloor {
			debug.FreeOSMemory()
			freed = now
		}
		last = now
		runtime.KeepAlive(ballast)
	}
}
