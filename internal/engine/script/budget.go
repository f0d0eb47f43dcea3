package script

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/dustin/go-humanize"
)

// Work is paid for in fuel, and the clock is read only when the fuel runs out. A
// short script never reads it.
const (
	fuelPerCheck = 4096
	// A command or a round of loop passes may be slow for reasons fuel does not see.
	commandFuel  = fuelPerCheck / 4
	roundFuel    = fuelPerCheck / 4
	functionFuel = 16
	bytesPerFuel = 32

	// passesPerRound stays among the numbers gopher-lua keeps boxed.
	passesPerRound = 127

	heapCheckEvery = 2 * time.Millisecond
	largeObject    = 1 << 20
	valueSize      = 16
)

// stop is the panic that ends a script. No pcall catches it.
type stop string

const stopStack = stop("it overflowed its stack")

// budget holds one run to the Runtime's limits.
type budget struct {
	rt    *Runtime
	fuel  int
	kills int64

	started   time.Time
	heapRead  time.Duration // since started
	heapStart int64
}

func (b *budget) spend(fuel int) {
	if b.fuel -= fuel; b.fuel < 0 {
		b.check()
	}
}

// reserve must precede any allocation whose size a script controls.
func (b *budget) reserve(size int) {
	if size >= largeObject {
		b.checkHeap(int64(size))
	}
	b.spend(1 + size/bytesPerFuel)
}

// grow returns buf with room for n more bytes.
func (b *budget) grow(buf []byte, n int) []byte {
	b.spend(1 + n/bytesPerFuel)
	if cap(buf)-len(buf) >= n {
		return buf
	}
	size := max(len(buf)+n, len(buf)*3/2, 64)
	b.reserve(size)
	return append(make([]byte, 0, size), buf...)
}

func (b *budget) append(buf []byte, s string) []byte { return append(b.grow(buf, len(s)), s...) }

func (b *budget) check() {
	b.fuel = fuelPerCheck
	if b.rt.kills.Load() != b.kills {
		panic(stop("it was killed with SCRIPT KILL"))
	}
	if b.started.IsZero() {
		b.started = time.Now()
		return
	}
	elapsed := time.Since(b.started)
	if limit := b.rt.opts.TimeLimit; elapsed > limit {
		panic(stop("it ran for more than " + limit.String()))
	}
	if elapsed-b.heapRead > heapCheckEvery {
		b.heapRead = elapsed
		b.checkHeap(0)
	}
}

// checkHeap judges by the process's heap, as Go cannot say what one script holds.
func (b *budget) checkHeap(extra int64) {
	if b.heapStart == 0 {
		b.heapStart = heapSize()
	}
	room := b.rt.opts.MemoryLimit - extra
	if room >= 0 {
		if heapSize()-b.heapStart <= room {
			return
		}
		if runtime.GC(); heapSize()-b.heapStart <= room {
			return
		}
	}
	b.outOfMemory()
}

func (b *budget) outOfMemory() {
	panic(stop("it needed more than " + humanize.IBytes(uint64(b.rt.opts.MemoryLimit)) + " of memory"))
}

func heapSize() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}

// stopError explains the panic that ended a script.
func (rt *Runtime) stopError(s *Script, cause any) error {
	if cause == "lua callstack overflow" {
		cause = stopStack
	}
	if _, expected := cause.(stop); !expected {
		rt.opts.Logger.Error("script failed inside the engine", "script", s.SHA, "panic", cause, "stack", string(debug.Stack()))
		cause = "of an internal error"
	}
	return fmt.Errorf("ERR Script stopped and its writes undone because %s. script: %s", cause, s.SHA)
}
