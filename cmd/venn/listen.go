package main

import (
	"errors"
	"fmt"
	"net"
	"syscall"

	"github.com/dustin/go-humanize"
)

// listen opens the address that a flag gave, and says what to do if it is taken.
func listen(flag, addr string) (net.Listener, error) {
	listener, err := net.Listen("tcp", addr)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is already in use; stop the program that has it, or choose another address with %s", addr, flag)
	} else if err != nil {
		return nil, fmt.Errorf("%s takes an address such as 127.0.0.1:8080: %w", flag, err)
	}
	return listener, nil
}

// byteSize is a flag such as 512MB or 2GiB.
type byteSize int64

func (b *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil {
		return fmt.Errorf("%q is not a size such as 512MB or 2GiB", text)
	}
	*b = byteSize(size)
	return nil
}

// engineFlags are shared by the commands that run the bundled engine as a server.
type engineFlags struct {
	Resp      string   `help:"Where the bundled engine serves the Redis protocol." default:"127.0.0.1:6380" placeholder:"127.0.0.1:6380"`
	MaxMemory byteSize `help:"Refuse writes once the bundled engine holds this much, such as 2GB. Nothing is ever evicted." placeholder:"SIZE"`
}
