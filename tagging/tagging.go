// Package tagging keeps users' tags in both directions, and their profiles.
//
// Every function takes ids and tags as people type them and cleans them first:
// an id is trimmed, and lower-cased if it is an e-mail address; a tag is
// trimmed, lower-cased and NFC-normalised.
package tagging

import (
	"context"
	"slices"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// The most tags and users that one call may name.
const (
	MaxTags  = 1000
	MaxUsers = 100_000
)

// Service reads and changes tags and profiles. Get one from venn.Open.
type Service struct{ store *store.Store }

// New returns the service for a store.
func New(s *store.Store) *Service { return &Service{store: s} }

// Changed counts the assignments that a call really made and removed.
type Changed struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// Update adds and removes tags for a user, in one atomic step. It creates the
// user, unless it only removes. Naming a tag in both lists is an error.
func (s *Service) Update(ctx context.Context, user string, add, remove []string) (Changed, error) {
	user, err := store.CleanID(user)
	if err != nil {
		return Changed{}, err
	}
	if n := len(add) + len(remove); n > MaxTags {
		return Changed{}, fault.TooLarge("one request can name at most 1,000 tags, not %d", n)
	}
	if add, remove, err = cleanLists(add, remove, store.CleanTag); err != nil {
		return Changed{}, err
	}
	outcome, err := s.store.ApplyOne(ctx, store.Tags, store.Change{Subject: user, Add: add, Remove: remove})
	if err == nil && slices.Contains(remove, Unsubscribed) {
		err = s.resubscribe(ctx, []string{user})
	}
	return Changed{outcome.Added, outcome.Removed}, err
}

// UpdateUsers gives a tag to some users and takes it from others. Each user
// changes atomically; after an error, repeating the call is safe.
func (s *Service) UpdateUsers(ctx context.Context, tag string, add, remove []string) (Changed, error) {
	tag, err := store.CleanTag(tag)
	if err != nil {
		return Changed{}, err
	}
	if n := len(add) + len(remove); n > MaxUsers {
		return Changed{}, fault.TooLarge("one request can name at most 100,000 users, not %d", n)
	}
	if add, remove, err = cleanLists(add, remove, store.CleanID); err != nil {
		return Changed{}, err
	}
	tags := []string{tag}
	outcome, err := s.store.Apply(ctx, store.Tags, append(store.ChangeEach(add, tags, nil), store.ChangeEach(remove, nil, tags)...))
	if err == nil && tag == Unsubscribed {
		err = s.resubscribe(ctx, remove)
	}
	return Changed{outcome.Added, outcome.Removed}, err
}

func cleanLists(rawAdd, rawRemove []string, clean func(string) (string, error)) (add, remove []string, err error) {
	if add, err = store.CleanAll(rawAdd, clean); err != nil {
		return nil, nil, err
	}
	if remove, err = store.CleanAll(rawRemove, clean); err != nil {
		return nil, nil, err
	}
	slices.Sort(remove)
	for _, name := range add {
		if _, both := slices.BinarySearch(remove, name); both {
			return nil, nil, fault.Invalid("%q is in both add and remove", name)
		}
	}
	return add, remove, nil
}

// TagsOf lists a user's tags. An unknown user is an error.
func (s *Service) TagsOf(ctx context.Context, user string, page store.Page) (store.List[string], error) {
	return s.store.PageOfTargets(ctx, store.Tags, user, page)
}

// UsersOf lists a tag's users. An unknown tag is an error.
func (s *Service) UsersOf(ctx context.Context, tag string, page store.Page) (store.List[string], error) {
	tag, err := s.Find(ctx, tag)
	if err != nil {
		return store.List[string]{}, err
	}
	return s.store.PageOfSets(ctx, s.store.Reverses(store.Tags, tag), page)
}

// Common lists the tags that two users share, in order.
func (s *Service) Common(ctx context.Context, user, other string, page store.Page) (store.List[string], error) {
	return s.store.PageOfCommon(ctx, store.Tags, user, other, page)
}

// Users lists everyone.
func (s *Service) Users(ctx context.Context, page store.Page) (store.List[string], error) {
	return s.store.PageOfSets(ctx, s.store.Rosters(store.Users), page)
}
