//go:build unix

package arena

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func mapZeroed(n int, hugePages bool) []byte {
	b, err := unix.Mmap(-1, 0, n, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		panic(fmt.Sprintf("out of memory: mapping %d bytes: %v", n, err))
	}
	if hugePages {
		preferHugePages(b)
	}
	return b
}

func unmap(b []byte) { _ = unix.Munmap(b) }

// discard lets the system take back the memory behind b.
func discard(b []byte) { _ = unix.Madvise(b, unix.MADV_DONTNEED) }
