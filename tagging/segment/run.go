package segment

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"time"

	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/segment/internal/plan"
)

const (
	// patience is how long a script may run before it gives up, to be repeated on fewer users.
	patience = 35 * time.Millisecond
	// A slice that is too slow is cut in sliceCuts, down to smallestSlice users, which get all the time they need.
	sliceCuts     = 4
	smallestSlice = 100
)

var errTooSlow = errors.New("the script ran out of time")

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
	// slice, if not nil, limits the program to these users.
	slice []string
	// patience is the script's time limit; 0 is none.
	patience time.Duration
}

// A reply is the answer to a request for one partition, or one slice of it.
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
	shares := make([][]reply, e.store.Partitions())
	err := e.store.QueryPartitions(ctx, func(ctx context.Context, p int) (err error) {
		shares[p], err = e.runIn(ctx, p, r)
		return err
	})
	if err != nil {
		return nil, err
	}
	replies := slices.Concat(shares...)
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

// runIn answers for one partition. A program that would hold the server for long is run on slices of the
// users instead; answers add up over slices as they do over partitions. A lone partition is never
// sliced: it is too large to send through the client, and bitmaps gain nothing by it.
func (e *evaluation) runIn(ctx context.Context, partition int, r request) ([]reply, error) {
	// One set operation cannot be interrupted, and it alone may read ids that are no longer users.
	oneOperation := len(r.Steps) == 1 && len(r.Steps[0].Groups) == 1
	if e.store.Partitions() > 1 && !oneOperation {
		r.patience = e.patience
	}
	whole, err := e.send(ctx, partition, r)
	if !errors.Is(err, errTooSlow) {
		return []reply{whole}, err
	}
	users, err := e.store.Members(ctx, e.store.Roster(store.Users, partition))
	if err == nil && r.into != nil {
		err = e.store.Client.Unlink(ctx, r.into(partition)).Err()
	}
	if err != nil {
		return nil, err
	}
	var replies []reply
	for size := min(len(users)/sliceCuts, idsPerCommand); len(users) > 0 || replies == nil; {
		if size <= smallestSlice {
			size, r.patience = smallestSlice, 0
		}
		r.slice = append([]string{}, users[:min(size, len(users))]...)
		switch part, err := e.send(ctx, partition, r); {
		case errors.Is(err, errTooSlow):
			size /= sliceCuts
		case err != nil:
			return nil, err
		default:
			replies, users = append(replies, part), users[len(r.slice):]
		}
	}
	return replies, nil
}

func (e *evaluation) send(ctx context.Context, partition int, r request) (reply, error) {
	keys, args := e.encode(partition, r)
	parts, err := e.store.Run(ctx, runScript, keys, args...).Slice()
	if err != nil {
		return reply{}, err
	}
	switch parts[0] {
	case "expired":
		return reply{}, errUnsettled
	case "slow":
		return reply{}, errTooSlow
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
