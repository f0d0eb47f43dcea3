package lottery

import (
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/storetest"
)

func TestEntryLookupsShareOneReadOfTheWinners(t *testing.T) {
	ctx, s := t.Context(), New(storetest.On(t, "engine", 1).Open(t))
	terms, ids := mugs(4), []string{"x", "y"}
	terms.Public, terms.RepeatWinners = true, true
	reads, entries := 0, map[string]string{}
	s.store.Client.AddHook(storetest.AfterReplies(func(cmd redis.Cmder) {
		if cmd.Name() == "hmget" && cmd.Args()[1] == s.key("x", slotsKey) {
			reads++
		}
	}))
	for _, id := range ids {
		closed(t, s, id, terms, 1)
	}
	for revealed := 2; revealed <= 4; revealed += 2 {
		for _, id := range ids {
			entries[id] = expect.Must(s.Draw(ctx, id, DrawRequest{Count: 2}))[0].Entry
		}
		reads = 0
		for range 3 {
			for _, id := range ids {
				won := expect.Must(s.PublicEntry(ctx, id, entries[id])).Won
				expect.Equal(t, len(won), revealed)
				expect.Equal(t, won[revealed-1], ReceiptWinner{revealed, entries[id], "mug"})
				clear(won) // it is the caller's own
			}
		}
		expect.Equal(t, reads, 1)
	}
}
