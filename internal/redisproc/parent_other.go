//go:build !linux

package redisproc

import "os/exec"

// EndWithParent does nothing here: only Linux is asked to end a command with its parent.
func EndWithParent(*exec.Cmd) {}
