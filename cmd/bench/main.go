// Command bench measures Venn beside Redis and Valkey, in one run and at equal
// durability, and checks that their answers agree.
package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

// A suite is a group of measurements that share their data.
type suite struct {
	run func(context.Context, *bench) error
	// inTable marks the suites of the speed table, which run when none is named.
	inTable bool
}

var suites = map[string]suite{
	"calls":             {runCalls, false},
	"count":             {runCount, true},
	"features":          {runFeatures, false},
	"features-on-redis": {runFeaturesOnRedis, false},
	"mixed":             {runMixed, false},
	"latency":           {runLatency, false},
	"lists":             {runLists, false},
	"lists-on-redis":    {runListsOnRedis, false},
	"lottery":           {runLottery, false},
	"memory":            {runMemory, true},
	"operations":        {runOperations, false},
	"pages":             {runPages, false},
	"pipelines":         {runPipelines, true},
	"roundtrips":        {runRoundTrips, false},
	"sets":              {runSets, true},
	"shapes":            {runShapes, false},
	"similar":           {runSimilar, true},
	"writes":            {runWrites, true},
	"import":            {runImport, true},
	"export":            {runExport, false},
}

type speedCmd struct {
	Suites []string `arg:"" optional:"" help:"Suites to run (default: those of the speed table). There are: ${suites}."`
	bench
}

func (c *speedCmd) Run(ctx context.Context) error {
	names := c.Suites
	for _, name := range names {
		if _, found := suites[name]; !found {
			return fmt.Errorf("there is no suite %q", name)
		}
	}
	if len(names) == 0 {
		names = slices.DeleteFunc(suiteNames(), func(name string) bool { return !suites[name].inTable })
	}
	defer c.removeBinary()
	for _, name := range names {
		fmt.Printf("\n## %s (%d users)\n", name, c.Users)
		err := suites[name].run(ctx, &c.bench)
		c.stopServers()
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func suiteNames() []string { return slices.Sorted(maps.Keys(suites)) }

type commandLine struct {
	Speed        speedCmd        `cmd:"" default:"withargs" help:"Time Venn beside its peers."`
	Quality      qualityCmd      `cmd:"" help:"Measure recall and NDCG of recommendations on a folder of data."`
	Chart        chartCmd        `cmd:"" help:"Draw the table of ratios in the docs as SVG."`
	RecipeServer recipeServerCmd `cmd:"" hidden:""`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command := kong.Parse(&commandLine{}, kong.Name("bench"),
		kong.Vars{"suites": strings.Join(suiteNames(), ", ")}, kong.BindTo(ctx, (*context.Context)(nil)))
	command.FatalIfErrorf(command.Run())
}
