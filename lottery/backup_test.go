package lottery

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/backup"
	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
)

// restoredCopy backs up the target, showing each command to see, and returns the service on a restored copy.
func restoredCopy(t *testing.T, from storetest.Target, see storetest.AfterReplies) *Service {
	source, file := New(from.Open(t)), new(bytes.Buffer)
	source.store.Client.AddHook(see)
	expect.Must(backup.Write(t.Context(), source.store, file, source.Keeper()))

	to := storetest.On(t, "engine", 1)
	empty := expect.Must(store.Open(t.Context(), store.Options{URL: to.URL, Prefix: to.Prefix, Restoring: true}))
	defer empty.Close()
	expect.Must(expect.Must(backup.Open(file)).Restore(t.Context(), empty, nil))
	return New(to.Open(t))
}

func TestABackupReadsALargeLotteryInShortReplies(t *testing.T) {
	const prizes = 20_000
	target := storetest.On(t, "redis", 1)
	s := New(target.Open(t))
	expect.Must(s.Put(t.Context(), "big", Terms{Prizes: []Prize{{"coupon", prizes, names("V", 2*prizes)}}}))
	expect.Must(s.Enter(t.Context(), "big", names(strings.Repeat("u", 60), 3*prizes), 0))
	expect.Must(s.Close(t.Context(), "big", ""))
	winners := expect.Must(s.Draw(t.Context(), "big", DrawRequest{}))

	restored := restoredCopy(t, target, func(cmd redis.Cmder) {
		if size := len(cmd.String()); size > 1<<20 {
			t.Errorf("%v has a reply of %d bytes", cmd.Args(), size)
		}
	})
	if !slices.Equal(expect.Must(restored.AllWinners(t.Context(), "big")), winners) {
		t.Error("the restored lottery has other winners or codes")
	}
	verified(t, restored, "big")
}

func TestABackupReadsManyDrawsAndForfeitsInBatches(t *testing.T) {
	const each = 12
	ctx, target := t.Context(), storetest.On(t, "engine", 1)
	s := New(target.Open(t))
	closed(t, s, "x", mugs(each+1), 3*each)
	draw := func(s *Service, key string) Winner {
		return expect.Must(s.Draw(ctx, "x", DrawRequest{Count: 1, IdempotencyKey: key}))[0]
	}
	var first []Winner
	for _, key := range names("k", each) {
		winner := draw(s, key)
		first = append(first, winner)
		expect.Must(s.Replace(ctx, "x", winner.Slot, winner.Entry))
	}

	restored := restoredCopy(t, target, func(cmd redis.Cmder) {
		if cmd.Name() == "hgetall" && !strings.HasSuffix(fmt.Sprint(cmd.Args()[1]), headKey) {
			t.Errorf("%v reads a hash of any size in one reply", cmd.Args())
		}
	})
	for i, key := range names("k", each) {
		expect.Equal(t, draw(restored, key), first[i])
	}
	expect.Equal(t, len(verified(t, restored, "x").Forfeits), each)
}

func TestABackupIsWholeWhereverADrawAndAForfeitInterruptIt(t *testing.T) {
	for moment, reached := 0, true; reached; moment++ {
		for _, drawnBefore := range []bool{false, true} {
			ctx, target := t.Context(), storetest.On(t, "engine", 1)
			s := New(target.Open(t))
			closed(t, s, "x", Terms{Prizes: []Prize{{"coupon", 3, names("V", 5)}}}, 9)
			draw := func(s *Service) []Winner { return expect.Must(s.Draw(ctx, "x", DrawRequest{IdempotencyKey: "k"})) }
			if drawnBefore {
				draw(s)
			}
			seen := 0
			restored := restoredCopy(t, target, func(cmd redis.Cmder) {
				if !strings.Contains(fmt.Sprint(cmd.Args()), "{lottery:") {
					return
				}
				if seen++; seen == moment {
					expect.Must(s.Replace(ctx, "x", 1, draw(s)[0].Entry))
				}
			})
			reached = seen >= moment

			first := draw(restored)
			expect.Equal(t, expect.Must(restored.Get(ctx, "x")).Prizes[0].Drawn, len(first))
			holders := append(slices.Clone(first), expect.Must(restored.Replace(ctx, "x", 2, first[1].Entry)))
			for _, forfeit := range expect.Must(restored.Forfeits(ctx, "x", store.Page{})).Items {
				if forfeit.Replacement.Slot == 1 {
					holders = append(holders, forfeit.Replacement)
				}
			}
			if distinct(append(holders, Winner{}), codeOf) != len(holders)+1 {
				t.Errorf("interrupted at command %d, a code is missing or given twice: %v", moment, holders)
			}
			verified(t, restored, "x")
		}
	}
}
