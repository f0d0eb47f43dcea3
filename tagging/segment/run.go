package segment

import (
	"context"
	_ "embed"
	"slices"
	"strconv"
	"time"

	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/segment/internal/plan"
)

// workSets is how many scratch sets run.lua needs for itself.
const workSets = 2

//go:embed run.lua
var runSource string
var runScript = store.NewScript(runSource)

// A request is a program and what to do with its results.
type request struct {
	plan.Program
	// draw asks for up to that many random members of the one result.
	draw int
	// into asks for the one result to be kept there, for life, or for good if life is 0.
	into keyFunc
	life time.Duration
}

// A reply is one partition's answer to a request.
type reply struct {
	sizes   []int64
	drawn   []string
	unknown []int64 // the mentions, counted from 0, that the partition has never seen
}

// count returns the size of each set.
func (e *evaluation) count(ctx context.Context, sets ...plan.Set) ([]int, error) {
	scoped := make([]plan.Set, len(sets))
	for i, set := range sets {
		scoped[i] = e.inScope(set)
	}
	program, sizesFrom := e.Graph.Count(e.users, scoped...)
	replies, err := e.run(ctx, request{Program: program})
	if err != nil {
		return nil, err
	}
	counts := make([]int, len(sets))
	for _, reply := range replies {
		for i, size := range sizesFrom(reply.sizes) {
			counts[i] += int(size)
		}
	}
	return counts, nil
}

func (e *evaluation) selection(set plan.Set) plan.Program { return e.Select(e.users, e.inScope(set)) }

// keep stores a set and returns its size.
func (e *evaluation) keep(ctx context.Context, set plan.Set, into keyFunc, life time.Duration) (int, error) {
	replies, err := e.run(ctx, request{Program: e.selection(set), into: into, life: life})
	return totalSize(replies), err
}

func totalSize(replies []reply) (total int) {
	for _, reply := range replies {
		total += int(reply.sizes[0])
	}
	return total
}

// run sends a request to every partition, and refuses a mentioned tag that none of them knows, whether
// or not the program reads it.
func (e *evaluation) run(ctx context.Context, r request) ([]reply, error) {
	replies := make([]reply, e.store.Partitions())
	err := e.store.EachPartition(ctx, func(ctx context.Context, p int) (err error) {
		replies[p], err = e.runIn(ctx, p, r)
		return err
	})
	if err != nil {
		return nil, err
	}
	doubts := make([]int, len(e.mentions))
	for _, reply := range replies {
		for _, i := range reply.unknown {
			doubts[i]++
		}
	}
	if i := slices.Index(doubts, len(replies)); i >= 0 {
		return nil, e.mentions[i].at.blame(e.unknownTag(ctx, e.mentions[i].tag))
	}
	e.mentions = nil
	return replies, nil
}

func (e *evaluation) runIn(ctx context.Context, partition int, r request) (reply, error) {
	keys, args := e.encode(partition, r)
	parts, err := e.store.Run(ctx, runScript, keys, args...).Slice()
	if err != nil {
		return reply{}, err
	}
	if len(parts) == 0 {
		return reply{}, errUnsettled
	}
	return reply{sizes: listOf[int64](parts[0]), unknown: listOf[int64](parts[1]), drawn: listOf[string](parts[2])}, nil
}

func listOf[T any](reply any) []T {
	values := reply.([]any)
	list := make([]T, len(values))
	for i, value := range values {
		list[i] = value.(T)
	}
	return list
}

// encode lays a request out as run.lua takes it. Only the inputs that the program reads are sent.
func (e *evaluation) encode(partition int, r request) (keys []string, args []any) {
	keys = append(make([]string, 0, 16), e.store.Catalog(store.Tags, partition))
	for i := range workSets + r.Scratch {
		keys = append(keys, e.store.Temp(partition, "scratch:"+strconv.Itoa(i)))
	}
	mode, amount := "count", int64(0)
	if r.draw > 0 {
		mode, amount = "draw", int64(r.draw)
	} else if r.into != nil {
		mode, amount = "keep", r.life.Milliseconds()
	}
	args = append(make([]any, 0, 32), mode, amount, len(keys), len(e.mentions))
	for i := range e.mentions {
		args = append(args, &e.mentions[i].tag)
	}

	var floors []any
	places := map[int]int{}
	place := func(set int) int {
		if set > len(e.inputs) {
			return 1 + workSets + set - len(e.inputs)
		}
		if set > 0 && places[set] == 0 {
			in := e.inputs[set-1]
			keys = append(keys, in.key(partition))
			places[set] = len(keys)
			if in.floor != nil {
				floors = append(floors, len(keys), in.floor[partition])
			}
		}
		return places[set]
	}
	steps := make([]any, 0, 32)
	for _, step := range r.Steps {
		steps = append(steps, place(step.Into), len(step.Groups))
		for _, list := range append(slices.Clip(step.Groups), step.Without) {
			steps = append(steps, len(list))
			for _, set := range list {
				steps = append(steps, place(set))
			}
		}
	}
	if r.into != nil {
		keys = append(keys, r.into(partition))
	}
	return keys, slices.Concat(args, []any{len(floors) / 2}, floors, steps)
}
