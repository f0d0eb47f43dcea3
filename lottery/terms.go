package lottery

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

const (
	vouchersPerCall = 5000
	// stagingTime is how long voucher codes outlive a Put that died before adopting them.
	stagingTime = time.Hour
)

// Terms are what the organiser decides about a lottery.
type Terms struct {
	Prizes           []Prize   `json:"prizes" doc:"Best first: if entrants run out, the last go unawarded."`
	RepeatWinners    bool      `json:"repeat_winners,omitempty" doc:"Winners stay in the pool and can win again."`
	Public           bool      `json:"public,omitempty" doc:"Show the lottery at /draws/{id}, to anyone."`
	ClosesAt         time.Time `json:"closes_at,omitzero" doc:"The lottery closes by itself at this time."`
	RandomnessSource string    `json:"randomness_source,omitempty" doc:"Where a public random value will come from. Name it here if the lottery closes by itself."`
}

// A Prize is a kind of prize and how many of it there are.
type Prize struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	// Codes left nil keep those that a prize of this name has already.
	Codes []string `json:"codes,omitempty" doc:"Voucher codes, at least count of them; spares go to replacements. Left out, a prize keeps the codes it has."`
}

// Put creates a lottery or changes the terms of an open one, which keeps its
// entries and seed. Once it is closed, only Public can differ.
func (s *Service) Put(ctx context.Context, id string, terms Terms) (Lottery, error) {
	id, err := cleanID(id)
	if err != nil {
		return Lottery{}, err
	}
	if terms, err = terms.clean(); err != nil {
		return Lottery{}, err
	}
	for done := false; !done; {
		h, err := s.load(ctx, id)
		switch {
		case errors.Is(err, fault.ErrNotFound):
			h = s.newHead(id)
		case err != nil:
			return Lottery{}, err
		case !h.isOpen(s.now()):
			if !h.agrees(terms) {
				return Lottery{}, fault.Conflict("lottery %q is closed, so its prizes and rules cannot change", id)
			}
			return s.Publish(ctx, id, terms.Public)
		}
		if done, err = s.define(ctx, h, terms); err != nil {
			return Lottery{}, err
		}
	}
	return s.Get(ctx, id)
}

// Create is Put for a lottery that must not exist yet.
func (s *Service) Create(ctx context.Context, id string, terms Terms) (Lottery, error) {
	id, err := cleanID(id)
	if err != nil {
		return Lottery{}, err
	}
	mine := s.newHead(id)
	h, err := s.create(ctx, mine, terms)
	if err != nil {
		return Lottery{}, err
	}
	if h.SeedHash != mine.SeedHash {
		return Lottery{}, errExists(id)
	}
	return h.describe(s.now()), nil
}

func errExists(id string) error { return fault.Conflict("there is already a lottery %q", id) }

// create stores a new head unless its name is taken, and returns the head that has the name.
func (s *Service) create(ctx context.Context, h *head, terms Terms) (*head, error) {
	terms, err := terms.clean()
	if err != nil {
		return nil, err
	}
	if taken, err := s.load(ctx, h.id); !errors.Is(err, fault.ErrNotFound) {
		return taken, err
	}
	if _, err := s.define(ctx, h, terms); err != nil {
		return nil, err
	}
	return s.load(ctx, h.id)
}

func (s *Service) newHead(id string) *head {
	seed := randomHex(hashDigits)
	return &head{
		id: id, terms: termsRecord{Created: s.now().UnixMilli()},
		Seed: seed, SeedHash: hashLines(seed), CodeKey: randomHex(hashDigits),
	}
}

func randomHex(digits int) string {
	bytes := make([]byte, digits/2)
	_, _ = rand.Read(bytes) // it never fails
	return hex.EncodeToString(bytes)
}

// define gives a new or open head the terms. It reports false if the head has changed since it was read.
func (s *Service) define(ctx context.Context, h *head, terms Terms) (bool, error) {
	if err := checkName(h.id); err != nil && !h.terms.Rehearsal {
		return false, err
	}
	if !terms.ClosesAt.IsZero() && !terms.ClosesAt.After(s.now()) {
		return false, fault.Invalid("the closing time %s has passed", terms.ClosesAt.Format(time.RFC3339))
	}
	record := h.terms
	record.RepeatWinners = terms.RepeatWinners
	var err error
	if record.Prizes, err = s.stageVouchers(ctx, h, terms.Prizes); err != nil {
		return false, err
	}
	encoded, err := json.Marshal(record)
	if err != nil {
		return false, err
	}
	sets := s.voucherKeys(h.id, record.Prizes)
	args := []any{h.SeedHash, h.Revision, s.now().UnixMilli(), randomHex(16), len(sets)}
	for _, p := range record.Prizes {
		if p.Vouchers > 0 {
			args = append(args, p.Vouchers)
		}
	}
	args = append(args, "phase", phaseOpen, "terms", encoded, "public", terms.Public, "closes_at", terms.closesAt(),
		"source", terms.RandomnessSource, "seed", h.Seed, "seed_hash", h.SeedHash, "code_key", h.CodeKey)
	// Listed before, in case this process dies, and after, in case a Delete was finishing.
	if err := s.enlist(ctx, h); err != nil {
		return false, err
	}
	keys := slices.Concat(s.keys(h.id, headKey), sets, s.voucherKeys(h.id, h.terms.Prizes))
	done, err := s.store.Run(ctx, defineScript, keys, args...).Bool()
	if err != nil {
		return false, err
	}
	return done, s.enlist(ctx, h)
}

// stageVouchers writes each prize's codes to a new set, a few thousand at a
// time. The sets expire unless define.lua adopts them.
func (s *Service) stageVouchers(ctx context.Context, h *head, prizes []Prize) ([]prizeRecord, error) {
	prizes = slices.Clone(prizes)
	for i, p := range prizes {
		if old := slices.IndexFunc(h.terms.Prizes, func(r prizeRecord) bool { return r.Name == p.Name }); p.Codes == nil && old >= 0 {
			var err error
			if prizes[i].Codes, err = s.store.Members(ctx, s.voucherKeys(h.id, h.terms.Prizes[old:old+1])...); err != nil {
				return nil, err
			}
		}
	}
	if err := checkVouchers(prizes); err != nil {
		return nil, err
	}
	records := make([]prizeRecord, len(prizes))
	for i, p := range prizes {
		records[i] = prizeRecord{Name: p.Name, Count: p.Count, Vouchers: len(p.Codes), VoucherDigest: digest(p.Codes)}
		if len(p.Codes) == 0 {
			continue
		}
		records[i].VoucherSet = randomHex(16)
		key := s.voucherKeys(h.id, records[i:i+1])[0]
		for codes := range slices.Chunk(p.Codes, vouchersPerCall) {
			pipe := s.store.Client.Pipeline()
			pipe.SAdd(ctx, key, store.Args(codes)...)
			pipe.Expire(ctx, key, stagingTime)
			if _, err := pipe.Exec(ctx); err != nil {
				return nil, err
			}
		}
	}
	return records, nil
}

// checkVouchers never quotes a code, since errors reach logs.
func checkVouchers(prizes []Prize) error {
	seen := map[string]bool{}
	for _, p := range prizes {
		if len(p.Codes) > 0 && len(p.Codes) < p.Count {
			return fault.Invalid("prize %q has a count of %d but only %d voucher codes", p.Name, p.Count, len(p.Codes))
		}
		if len(seen)+len(p.Codes) > maxVouchers {
			return fault.TooLarge("a lottery can have at most 200,000 voucher codes")
		}
		for i, code := range p.Codes {
			if store.CheckText("a code", code, maxVoucherBytes) != nil {
				return fault.Invalid("voucher code %d of prize %q must be one line of text, of 1 to %d bytes", i+1, p.Name, maxVoucherBytes)
			}
			if seen[code] {
				return fault.Invalid("voucher code %d of prize %q repeats an earlier code", i+1, p.Name)
			}
			seen[code] = true
		}
	}
	return nil
}

func digest(codes []string) string {
	if len(codes) == 0 {
		return ""
	}
	return hashLines(slices.Sorted(slices.Values(codes))...)
}

// agrees reports whether terms only repeat what a closed lottery has.
func (h *head) agrees(terms Terms) bool {
	samePrize := func(r prizeRecord, p Prize) bool {
		return r.Name == p.Name && r.Count == p.Count && (p.Codes == nil || r.VoucherDigest == digest(p.Codes))
	}
	return slices.EqualFunc(h.terms.Prizes, terms.Prizes, samePrize) && h.terms.RepeatWinners == terms.RepeatWinners &&
		(terms.ClosesAt.IsZero() || terms.closesAt() == h.ClosesAt) &&
		(terms.RandomnessSource == "" || terms.RandomnessSource == h.Source)
}

func (t Terms) closesAt() int64 {
	if t.ClosesAt.IsZero() {
		return 0
	}
	return t.ClosesAt.UnixMilli()
}

func (t Terms) clean() (Terms, error) {
	if len(t.Prizes) == 0 {
		return t, fault.Invalid("a lottery needs at least one prize")
	}
	if len(t.Prizes) > maxPrizeKinds {
		return t, fault.TooLarge("a lottery can have at most 1,000 kinds of prize, not %d", len(t.Prizes))
	}
	t.Prizes = slices.Clone(t.Prizes)
	names, left := map[string]bool{}, MaxPrizes
	for i := range t.Prizes {
		p := &t.Prizes[i]
		p.Name = strings.TrimSpace(p.Name)
		switch err := store.CheckText("a prize's name", p.Name, maxNameBytes); {
		case err != nil:
			return t, err
		case names[p.Name]:
			return t, fault.Invalid("two prizes are named %q", p.Name)
		case p.Count < 1:
			return t, fault.Invalid("prize %q needs a count of at least 1", p.Name)
		case p.Count > left:
			return t, fault.TooLarge("a lottery can have at most 100,000 prizes")
		}
		names[p.Name], left = true, left-p.Count
		p.Codes = slices.Clone(p.Codes)
		for j, code := range p.Codes {
			p.Codes[j] = strings.TrimSpace(code)
		}
	}
	var err error
	t.RandomnessSource, err = cleanSource(t.RandomnessSource)
	return t, err
}

func cleanSource(raw string) (string, error) {
	source := strings.TrimSpace(raw)
	if source == "" {
		return "", nil
	}
	return source, store.CheckText("a randomness source", source, maxTextBytes)
}
