package engine_test

import (
	"errors"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/vennkit/venn/internal/engine"
	"github.com/vennkit/venn/internal/engine/journal/faultfs"
)

// The model has three sets of the numbers 0 to 7, as bits.
type sets [3]uint8

// An operation is a command on sets a, b and c, and what it does to the model given its reply.
type operation struct {
	command []any
	allows  func(s *sets, reply int) bool
}

func size(set uint8) int { return bits.OnesCount8(set) }

func randomOperation(r *rand.Rand) operation {
	a, b, c, n := r.IntN(3), r.IntN(3), r.IntN(3), r.IntN(8)
	bit := uint8(1) << n
	const swap = `redis.call('SUNIONSTORE', 'spare', KEYS[1]) redis.call('SUNIONSTORE', KEYS[1], KEYS[2])
		return redis.call('SUNIONSTORE', KEYS[2], 'spare')`
	add := operation{[]any{"SADD", a, n}, func(s *sets, reply int) bool { had := s[a]; s[a] |= bit; return reply == size(bit&^had) }}
	choices := []operation{
		add, add, add,
		{[]any{"SREM", a, n}, func(s *sets, reply int) bool { had := s[a]; s[a] &^= bit; return reply == size(bit&had) }},
		{[]any{"SISMEMBER", a, n}, func(s *sets, reply int) bool { return reply == size(s[a]&bit) }},
		{[]any{"SMEMBERS", a}, func(s *sets, reply int) bool { return reply == int(s[a]) }},
		{[]any{"SINTERCARD", 2, a, b}, func(s *sets, reply int) bool { return reply == size(s[a]&s[b]) }},
		{[]any{"SDIFFSTORE", a, b, c}, func(s *sets, reply int) bool { s[a] = s[b] &^ s[c]; return reply == size(s[a]) }},
		{[]any{"EVAL", swap, 2, a, b}, func(s *sets, reply int) bool { s[a], s[b] = s[b], s[a]; return reply == size(s[b]) }},
		{[]any{"SMOVE", a, b, n}, func(s *sets, reply int) bool {
			moved := s[a] & bit
			s[a] &^= moved
			s[b] |= moved
			return reply == size(moved)
		}},
		{[]any{"SPOP", a, 2}, func(s *sets, reply int) bool {
			had, popped := s[a], uint8(reply)
			s[a] &^= popped
			return had&popped == popped && size(popped) == min(2, size(had))
		}},
	}
	return choices[r.IntN(len(choices))]
}

// asNumber returns an integer reply, or a list as bits.
func asNumber(reply any) (n int) {
	list, ok := reply.([]any)
	if !ok {
		return int(reply.(int64))
	}
	for _, item := range list {
		i, _ := strconv.Atoi(item.(string))
		n |= 1 << i
	}
	return n
}

func TestLinearizable(t *testing.T) {
	model := porcupine.Model{
		Init: func() any { return sets{} },
		Step: func(state, input, output any) (bool, any) {
			s := state.(sets)
			ok := input.(operation).allows(&s, output.(int))
			return ok, s
		},
	}
	fs := faultfs.New()
	e, remote := open(t, engine.Options{FS: fs})
	local := redis.NewClient(&redis.Options{Dialer: e.Dial, MaxRetries: -1})
	defer local.Close()

	histories, start := make([][]porcupine.Operation, 6), time.Now()
	var group errgroup.Group
	for id := range histories {
		group.Go(func() (err error) {
			client, r := []*redis.Client{remote, local}[id%2], rand.New(rand.NewPCG(uint64(id), 0))
			for i := 0; i < 1500 && err == nil; i++ {
				op, called := randomOperation(r), time.Since(start)
				reply, failure := client.Do(t.Context(), op.command...).Result()
				if err = failure; err == nil {
					histories[id] = append(histories[id], porcupine.Operation{
						ClientId: id, Input: op, Call: int64(called), Output: asNumber(reply), Return: int64(time.Since(start)),
					})
				}
				if id == 0 && i%100 == 0 {
					err = errors.Join(err, client.Save(t.Context()).Err())
				}
			}
			return err
		})
	}
	check(t, group.Wait())
	history := slices.Concat(histories...)
	if !porcupine.CheckOperations(model, history) {
		t.Error("the history is not linearizable")
	}
	history[0].Output = 99
	if porcupine.CheckOperations(model, history) {
		t.Error("the model accepts an impossible reply")
	}
}
