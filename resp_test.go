package venn_test

import (
	"errors"
	"net"
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/expect"
)

// publicListener claims an address that other machines could reach, and listens on nothing.
type publicListener struct{ net.Listener }

func (publicListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero, Port: 6380} }

func TestEngineNeedsAPasswordOffLoopback(t *testing.T) {
	err := venn.RunEngine(t.Context(), publicListener{}, venn.EngineOptions{Dir: t.TempDir()})
	expect.Equal(t, errors.Is(err, venn.ErrInvalid), true)
}
