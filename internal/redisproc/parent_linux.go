package redisproc

import (
	"os/exec"
	"syscall"
)

// EndWithParent has a command killed when this process ends, since a panic or a timeout runs no clean-up.
func EndWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
