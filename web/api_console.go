package web

import (
	"context"

	"github.com/vennkit/venn"
)

func (s *Server) consoleRoutes() {
	r := s.section("Console")
	handle(r, "POST /console", "Run a Redis command in the sandbox, which cannot see the store", s.runInSandbox)
	handleEmpty(r, "DELETE /console", "Empty the sandbox", func(context.Context, *struct{}) error { return s.app.Sandbox.Close() })
}

type consoleLine struct {
	Command string `json:"command" example:"SADD tea ann bo"`
}

func (s *Server) runInSandbox(ctx context.Context, in *struct{ Body consoleLine }) (venn.SandboxReply, error) {
	return s.app.Sandbox.Run(ctx, in.Body.Command)
}
