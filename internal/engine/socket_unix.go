//go:build unix

package engine

import (
	"net"
	"syscall"
)

// nonBlockingWriter returns a function that writes as much as conn takes at
// once. It reports no errors: they recur when the rest is written.
func nonBlockingWriter(conn net.Conn) func([]byte) int {
	nothing := func([]byte) int { return 0 }
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return nothing
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return nothing
	}
	var data []byte
	var written int
	write := func(fd uintptr) bool {
		written, _ = syscall.Write(int(fd), data)
		return true
	}
	return func(b []byte) int {
		data, written = b, 0
		_ = raw.Write(write)
		data = nil
		return max(written, 0)
	}
}
