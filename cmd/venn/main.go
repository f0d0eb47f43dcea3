// Command venn keeps user tags, audiences, recommendations, prize draws and follow graphs.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"reflect"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/vennkit/venn"
)

type commandLine struct {
	Version kong.VersionFlag `help:"Print the version." env:"-"`

	Serve  serveCmd  `cmd:"" help:"Run the web app and its API."`
	Engine engineCmd `cmd:"" help:"Run the set engine alone, as a Redis-protocol server."`

	Import importCmd `cmd:"" help:"Read users, items, likes, follows or orders from files, or tags from Redis."`
	Export exportCmd `cmd:"" help:"Write the users that a query matches to a file."`

	Count   countCmd   `cmd:"" help:"Print how many users a query matches."`
	Query   queryCmd   `cmd:"" help:"Look into a query's audience."`
	Segment segmentCmd `cmd:"" help:"Save queries under a name."`
	Job     jobCmd     `cmd:"" help:"Record an audience on a schedule."`
	Tag     tagCmd     `cmd:"" help:"Add, remove, list, rename and delete tags."`

	User userCmd `cmd:"" help:"Show, change, merge and delete users."`

	Item      itemCmd      `cmd:"" help:"Keep items, likes and dismissals."`
	Recommend recommendCmd `cmd:"" help:"Rank items, tags, accounts to follow, and similar users and items."`
	Graph     graphCmd     `cmd:"" help:"Keep follows and blocks."`

	Lottery lotteryCmd `cmd:"" help:"Run prize draws that anyone can verify."`
	Verify  verifyCmd  `cmd:"" help:"Recompute a draw from its receipt, with no store and no network."`

	Check   checkCmd   `cmd:"" help:"Confirm that both directions of every relation agree."`
	Backup  backupCmd  `cmd:"" help:"Copy the whole store to one file."`
	Restore restoreCmd `cmd:"" help:"Fill a new store, on any backend, from a backup."`
}

const exitInterrupted = 130

func main() {
	tuneRuntime()
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	command := kong.Parse(&commandLine{},
		kong.Name("venn"),
		kong.Description("User tags, audience segments, recommendations, prize draws and follow graphs."),
		kong.DefaultEnvars("VENN"),
		kong.Vars{"version": "venn " + venn.Version},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		ignoreOtherCommands(os.Args[1]),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	err := command.Run()
	if errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, "venn: interrupted")
		os.Exit(exitInterrupted)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "venn:", err)
		os.Exit(1)
	}
}

// ignoreOtherCommands spares kong the modelling of every command's flags, which takes longer than most commands do.
func ignoreOtherCommands(name string) kong.Option {
	var others []string
	named := false
	for field := range reflect.TypeFor[commandLine]().Fields() {
		if _, isCommand := field.Tag.Lookup("cmd"); isCommand && strings.ToLower(field.Name) == name {
			named = true
		} else if isCommand {
			others = append(others, field.Name)
		}
	}
	if !named {
		return kong.IgnoreFields()
	}
	return kong.IgnoreFields(`^commandLine\.(` + strings.Join(others, "|") + `)$`)
}
