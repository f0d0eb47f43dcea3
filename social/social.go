// Package social keeps who follows and who blocks whom, and suggests whom to follow.
//
// Every function takes ids as people type them. A write creates the users it
// names, unless it only removes; a read about an unknown user is an error.
package social

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/rank"
	"github.com/vennkit/venn/internal/store"
)

// Service reads and changes the follow graph. Get one from venn.Open.
type Service struct {
	store    *store.Store
	blocking store.Intent[blockChange]
	caps     rank.Caps
}

// New returns the service for a store.
func New(s *store.Store) *Service {
	service := &Service{store: s, caps: rank.Capped}
	service.blocking = store.NewIntent(s, "block", service.changeBlock)
	return service
}

// Exact returns a service whose suggestions read every set involved, however long that takes.
func (s *Service) Exact() *Service {
	exact := *s
	exact.caps = rank.Uncapped
	return &exact
}

// Follow is one user following another.
type Follow struct{ Follower, Followed string }

func distinct(user, other, verb string) (store.Pair, error) {
	pair, err := store.CleanPair(user, other)
	if err == nil && pair.Subject == pair.Target {
		err = fault.Invalid("user %q cannot %s themselves", pair.Subject, verb)
	}
	return pair, err
}

// Follow makes user follow other, and reports whether that is new. It is
// refused while either blocks the other.
func (s *Service) Follow(ctx context.Context, user, other string) (bool, error) {
	pair, err := distinct(user, other, "follow")
	if err != nil {
		return false, err
	}
	outcome, err := s.store.Link(ctx, store.Follows, pair)
	if err == nil && outcome.Barred > 0 {
		err = fault.Conflict("%q cannot follow %q while one blocks the other", pair.Subject, pair.Target)
	}
	return outcome.Added > 0, err
}

// FollowAll adds any number of follows, and counts the new ones and those that
// a block prevented. If one is invalid, none is added. After any other error
// some have been added, and repeating the call is safe.
func (s *Service) FollowAll(ctx context.Context, follows []Follow) (added, blocked int, err error) {
	pairs := make([]store.Pair, len(follows))
	for i, follow := range follows {
		if pairs[i], err = distinct(follow.Follower, follow.Followed, "follow"); err != nil {
			return 0, 0, err
		}
	}
	outcome, err := s.store.Link(ctx, store.Follows, pairs...)
	return outcome.Added, outcome.Barred, err
}

// Unfollow ends a follow, and reports whether there was one.
func (s *Service) Unfollow(ctx context.Context, user, other string) (bool, error) {
	pair, err := store.CleanPair(user, other)
	if err != nil {
		return false, err
	}
	return s.store.Unlink(ctx, store.Follows, pair)
}

// Following lists whom a user follows.
func (s *Service) Following(ctx context.Context, user string, page store.Page) (store.List[string], error) {
	return s.store.PageOfTargets(ctx, store.Follows, user, page)
}

// Followers lists who follows a user.
func (s *Service) Followers(ctx context.Context, user string, page store.Page) (store.List[string], error) {
	return s.store.PageOfSubjects(ctx, store.Follows, user, page)
}

// Mutual lists whom both users follow, in order.
func (s *Service) Mutual(ctx context.Context, user, other string, page store.Page) (store.List[string], error) {
	return s.store.PageOfCommon(ctx, store.Follows, user, other, page)
}

// Friends lists those who follow a user and whom the user follows, in order.
func (s *Service) Friends(ctx context.Context, user string, page store.Page) (store.List[string], error) {
	user, err := s.store.Find(ctx, store.Users, user)
	if err != nil {
		return store.List[string]{}, err
	}
	following, err := s.store.Members(ctx, s.store.Forward(store.Follows, user))
	if err != nil {
		return store.List[string]{}, err
	}
	friends, err := s.followersAmong(ctx, user, following)
	if err != nil {
		return store.List[string]{}, err
	}
	return store.PageOfSorted(friends, page)
}

func (s *Service) followersAmong(ctx context.Context, user string, others []string) ([]string, error) {
	follows, err := s.store.Holds(ctx, s.store.ReverseOf(store.Follows, user), others)
	return store.Where(others, follows), err
}

// Relation is how one user stands to another.
type Relation struct {
	Following  bool `json:"following"`
	FollowedBy bool `json:"followed_by"`
	Friends    bool `json:"friends"`
	Blocking   bool `json:"blocking"`
	BlockedBy  bool `json:"blocked_by"`
}

// Relation returns how user stands to other.
func (s *Service) Relation(ctx context.Context, user, other string) (Relation, error) {
	user, err := s.store.Find(ctx, store.Users, user)
	if err != nil {
		return Relation{}, err
	}
	if other, err = s.store.Find(ctx, store.Users, other); err != nil {
		return Relation{}, err
	}
	has, err := s.exist(ctx, []edge{
		{store.Follows, user, other}, {store.Follows, other, user},
		{store.Blocks, user, other}, {store.Blocks, other, user},
	})
	return Relation{Following: has[0], FollowedBy: has[1], Friends: has[0] && has[1], Blocking: has[2], BlockedBy: has[3]}, err
}

type edge struct {
	rel             *store.Relation
	subject, target string
}

func (s *Service) exist(ctx context.Context, edges []edge) ([]bool, error) {
	cmds, err := store.Pipeline(ctx, s.store, edges, func(pipe redis.Pipeliner, e edge) *redis.BoolCmd {
		return pipe.SIsMember(ctx, s.store.Forward(e.rel, e.subject), e.target)
	})
	found := make([]bool, len(cmds))
	for i, cmd := range cmds {
		found[i] = cmd.Val()
	}
	return found, err
}
