package main

import (
	"log/slog"
	"os"
)

// logFlags are shared by the commands that run as servers.
type logFlags struct {
	LogFormat string     `help:"How to write the log: text or json." enum:"text,json" default:"text" group:"Log"`
	LogLevel  slog.Level `help:"The least that is logged: debug (every request), info, warn or error." default:"info" group:"Log"`
}

// AfterApply is called by kong once the flags are read.
func (f logFlags) AfterApply() error {
	opts := &slog.HandlerOptions{Level: f.LogLevel}
	var handler slog.Handler = slog.NewTextHandler(os.Stderr, opts)
	if f.LogFormat == "json" {
		handler = slog.NewJSONHandler(os.Stderr, opts)
	}
	slog.SetDefault(slog.New(handler))
	return nil
}
