//go:build !unix

package engine

import "net"

// nonBlockingWriter leaves all writing to the sender's goroutine.
func nonBlockingWriter(net.Conn) func([]byte) int { return func([]byte) int { return 0 } }
