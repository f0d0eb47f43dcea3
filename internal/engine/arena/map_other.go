//go:build !unix

package arena

func mapZeroed(n int, _ bool) []byte { return make([]byte, n) }

func unmap([]byte) {}

func discard([]byte) {}
