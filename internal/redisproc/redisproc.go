// Package redisproc starts real Redis and Valkey servers on loopback, for tests and benchmarks.
package redisproc

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

const startPatience = 30 * time.Second

// Program is a server that may be installed.
type Program struct {
	Name string
	// Variable names the environment variable that overrides the search of PATH.
	Variable string
}

// The programs.
var (
	Redis  = Program{"redis-server", "VENN_REDIS_SERVER"}
	Valkey = Program{"valkey-server", "VENN_VALKEY_SERVER"}
)

// Path returns the program's executable, or an error if it is not installed.
func (p Program) Path() (string, error) { return exec.LookPath(cmp.Or(os.Getenv(p.Variable), p.Name)) }

// Server is a running server.
type Server struct {
	Addr string
	Dir  string
	Cmd  *exec.Cmd
}

// Start runs the program on a free port in a new directory, with no
// persistence unless args turn it on, and waits until it accepts connections.
func (p Program) Start(args ...string) (*Server, error) {
	path, err := p.Path()
	if err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	return Launch(port, func(dir string) *exec.Cmd {
		return exec.Command(path, append([]string{"--bind", "127.0.0.1", "--port", strconv.Itoa(port), "--dir", dir, "--save", ""}, args...)...)
	})
}

// Launch runs the command that build makes for a new directory, and waits until it listens on port.
func Launch(port int, build func(dir string) *exec.Cmd) (*Server, error) {
	dir, err := os.MkdirTemp("", "venn-server-")
	if err != nil {
		return nil, err
	}
	server := &Server{Addr: net.JoinHostPort("127.0.0.1", strconv.Itoa(port)), Dir: dir, Cmd: build(dir)}
	if err := server.run(); err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	return server, nil
}

func (s *Server) run() error {
	var output strings.Builder
	s.Cmd.Stdout, s.Cmd.Stderr = &output, &output
	EndWithParent(s.Cmd)
	if err := s.Cmd.Start(); err != nil {
		return err
	}
	for deadline := time.Now().Add(startPatience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if conn, err := net.Dial("tcp", s.Addr); err == nil {
			return conn.Close()
		}
	}
	s.Kill()
	return fmt.Errorf("%s did not start:\n%s", s.Cmd.Path, &output)
}

// Kill ends the server as kill -9 does, and keeps its directory.
func (s *Server) Kill() {
	_ = s.Cmd.Process.Kill()
	_ = s.Cmd.Wait()
}

// Restart kills the server and runs it again, on the same port and directory.
func (s *Server) Restart() error {
	s.Kill()
	s.Cmd = exec.Command(s.Cmd.Path, s.Cmd.Args[1:]...)
	return s.run()
}

// URL returns the server's redis:// URL.
func (s *Server) URL() string { return "redis://" + s.Addr }

// Stop kills the server and removes its directory.
func (s *Server) Stop() {
	s.Kill()
	_ = os.RemoveAll(s.Dir)
}

// FreePort returns a loopback port that nothing listens on.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
