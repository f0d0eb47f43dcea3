package journal

import (
	"errors"
	"os"
	"syscall"
)

// Sync leaves out the modification time, which would cost a second trip to the disk.
func (f osFile) Sync() error {
	for {
		if err := syscall.Fdatasync(int(f.Fd())); !errors.Is(err, syscall.EINTR) {
			return os.NewSyscallError("fdatasync", err)
		}
	}
}
