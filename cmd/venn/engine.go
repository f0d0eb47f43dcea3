package main

import (
	"context"

	"github.com/vennkit/venn"
)

type engineCmd struct {
	engineFlags
	Data     string `help:"The data directory (default: ./venn-data)." placeholder:"DIR"`
	Password string `help:"What clients must send with AUTH. Required unless the address is loopback."`
	Fsync    string `help:"When writes reach the disk: always (before each reply) or everysec." enum:"always,everysec" default:"always"`
	logFlags
}

func (c *engineCmd) Run(ctx context.Context) error {
	listener, err := listen("--resp", c.Resp)
	if err != nil {
		return err
	}
	defer listener.Close()
	return venn.RunEngine(ctx, listener, venn.EngineOptions{
		Dir: c.Data, Password: c.Password, SyncEverySecond: c.Fsync == "everysec", MaxMemory: int64(c.MaxMemory),
	})
}
