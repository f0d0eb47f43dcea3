package arena

import "golang.org/x/sys/unix"

// preferHugePages spares random lookups most of their TLB misses.
func preferHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }
