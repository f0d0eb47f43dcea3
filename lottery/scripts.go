package lottery

import (
	"embed"

	"github.com/vennkit/venn/internal/store"
)

//go:embed *.lua
var sources embed.FS

var (
	defineScript   = script("define.lua")
	updateScript   = script("update.lua")
	deleteScript   = script("delete.lua")
	enterScript    = script("enter.lua")
	withdrawScript = script("withdraw.lua")
	mergeScript    = script("merge.lua")
	freezeScript   = script("freeze.lua")
	dealScript     = script("deal.lua")
	revealScript   = script("reveal.lua")
	replaceScript  = script("replace.lua")
)

func script(name string) store.Script {
	source, err := sources.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return store.NewScript(string(source))
}

// A lottery's keys. They share a hash tag, and every script that changes one,
// other than by entering or withdrawing, raises the head's revision. So a
// copier that finds the head unchanged has read a consistent set.
const (
	headKey     = "head"     // hash: see head
	entrantsKey = "entrants" // set of users
	ticketsKey  = "tickets"  // hash: user → tickets, where there is more than one
	mergedKey   = "merged"   // hash: user → the entrants merged into them since closing, a line each
	frozenKey   = "frozen"   // hash: page number → lines of "entry tickets user", in order of entry
	slotsKey    = "slots"    // hash: slot → "entry user" of its first winner
	givenKey    = "given"    // hash: "slot entry user" → voucher code
	drawsKey    = "draws"    // hash: idempotency key → the request and the slots it revealed
	forfeitsKey = "forfeits" // hash: number, from 1 → a forfeit as JSON
)

var allKeys = []string{headKey, entrantsKey, ticketsKey, mergedKey, frozenKey, slotsKey, givenKey, drawsKey, forfeitsKey}

func (s *Service) key(id, name string) string { return s.store.Group("lottery", id, name) }

func (s *Service) keys(id string, names ...string) []string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = s.key(id, name)
	}
	return keys
}

// voucherKeys returns the set of unused codes of each prize that has codes.
func (s *Service) voucherKeys(id string, prizes []prizeRecord) []string {
	var keys []string
	for _, p := range prizes {
		if p.Vouchers > 0 {
			keys = append(keys, s.key(id, "vouchers:"+p.VoucherSet))
		}
	}
	return keys
}

func (s *Service) indexKey() string { return s.store.Meta("lotteries") }
