package lottery

import (
	"context"
	"encoding/hex"
	"iter"
	"slices"
	"strconv"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// An Entrant is a user in a lottery.
type Entrant struct {
	User    string `json:"user"`
	Entry   string `json:"entry" doc:"The code that stands for the user in the receipt."`
	Tickets int    `json:"tickets"`
	Salt    string `json:"salt,omitempty" doc:"Lets the user check that the code is theirs. Hidden from the read-only token."`
}

func (s *Service) findEntrant(ctx context.Context, h *head, raw string) (string, error) {
	user, err := store.CleanID(raw)
	if err != nil {
		return "", err
	}
	entered, err := s.store.Client.SIsMember(ctx, s.key(h.id, entrantsKey), user).Result()
	if err == nil && !entered {
		err = fault.NotFound("user %q is not entered in lottery %q", user, h.id)
	}
	return user, err
}

// Entrant returns a user's entry. Its code never changes.
func (s *Service) Entrant(ctx context.Context, id, user string) (Entrant, error) {
	h, err := s.load(ctx, id)
	if err != nil {
		return Entrant{}, err
	}
	if user, err = s.findEntrant(ctx, h, user); err != nil {
		return Entrant{}, err
	}
	entrants, err := s.entrantsOf(ctx, h, []string{user})
	if err != nil {
		return Entrant{}, err
	}
	return entrants[0], nil
}

// Entrants lists a lottery's entrants.
func (s *Service) Entrants(ctx context.Context, id string, page store.Page) (store.List[Entrant], error) {
	h, err := s.load(ctx, id)
	if err != nil {
		return store.List[Entrant]{}, err
	}
	users, err := s.store.PageOfSets(ctx, s.keys(h.id, entrantsKey), page)
	if err != nil {
		return store.List[Entrant]{}, err
	}
	entrants, err := s.entrantsOf(ctx, h, users.Items)
	return store.WithItems(users, entrants), err
}

// AllEntrants returns every entrant once, in batches and in order of user. The store
// has been read by the time it returns, so going through them cannot fail.
func (s *Service) AllEntrants(ctx context.Context, id string) (iter.Seq[[]Entrant], error) {
	h, err := s.load(ctx, id)
	if err != nil {
		return nil, err
	}
	all, err := s.readEntries(ctx, h)
	if err != nil {
		return nil, err
	}
	slices.Sort(all.users)
	all.users = slices.Compact(all.users)
	return func(yield func([]Entrant) bool) {
		codes := newCoder(h.CodeKey)
		for users := range slices.Chunk(all.users, entriesPerCall) {
			entrants := make([]Entrant, len(users))
			for i, user := range users {
				entrants[i] = codes.entrant(user, all.ticketsOf(user))
			}
			if !yield(entrants) {
				return
			}
		}
	}, nil
}

func (s *Service) entrantsOf(ctx context.Context, h *head, users []string) ([]Entrant, error) {
	tickets, err := s.fields(ctx, s.key(h.id, ticketsKey), users)
	if err != nil {
		return nil, err
	}
	codes, entrants := newCoder(h.CodeKey), make([]Entrant, len(users))
	for i, user := range users {
		n, _ := strconv.Atoi(tickets[i]) // absent for one ticket
		entrants[i] = codes.entrant(user, max(n, 1))
	}
	return entrants, nil
}

func (c *coder) entrant(user string, tickets int) Entrant {
	code := c.code(user)
	return Entrant{User: user, Entry: hex.EncodeToString(code[:]), Tickets: tickets, Salt: c.salt(user)}
}

// entries is a lottery's entrants as they were scanned, some perhaps twice.
type entries struct {
	users   []string
	tickets map[string]int
}

func (e entries) ticketsOf(user string) int { return max(e.tickets[user], 1) }

func (s *Service) readEntries(ctx context.Context, h *head) (entries, error) {
	all := entries{users: make([]string, 0, h.entrants), tickets: map[string]int{}}
	for users, err := range s.store.Scan(ctx, s.key(h.id, entrantsKey)) {
		if err != nil {
			return all, err
		}
		all.users = append(all.users, users...)
	}
	return all, s.eachField(ctx, s.key(h.id, ticketsKey), func(user, tickets string) {
		all.tickets[user], _ = strconv.Atoi(tickets) // only numbers are stored
	})
}
