package segment

import (
	"context"
	"iter"
	"slices"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging"
)

var errUnsubscribed = fault.Conflict("%q is lifted only by removing it from named users; it cannot be renamed, deleted, removed by a query or kept by a job", tagging.Unsubscribed)

// Retagged reports on a change to everyone a query matched.
type Retagged struct {
	Matched int `json:"matched"`
	tagging.Changed
}

// Retag adds and removes tags for everyone who matches a query now. Each user changes atomically. The
// added tags become known even if nobody matches.
func (s *Service) Retag(ctx context.Context, text string, add, remove []string) (result Retagged, err error) {
	if n := len(add) + len(remove); n == 0 {
		return result, fault.Invalid("name a tag to add or remove")
	} else if n > tagging.MaxTags {
		return result, fault.TooLarge("one request can name at most 1,000 tags, not %d", n)
	}
	if add, err = store.CleanAll(add, store.CleanTag); err != nil {
		return result, err
	}
	if remove, err = store.CleanAll(remove, store.CleanTag); err != nil {
		return result, err
	}
	for _, tag := range remove {
		if slices.Contains(add, tag) {
			return result, fault.Invalid("%q is in both add and remove", tag)
		}
		if tag == tagging.Unsubscribed {
			return result, errUnsubscribed
		}
		if err := s.requireTag(ctx, tag); err != nil {
			return result, err
		}
	}
	audience, err := s.Freeze(ctx, text)
	if err != nil {
		return result, err
	}
	defer audience.Close()
	for _, tag := range add {
		if _, err := s.tags.Create(ctx, tag); err != nil {
			return result, err
		}
	}
	outcome, err := s.change(ctx, audience.existing(ctx), add, remove)
	return Retagged{audience.size, tagging.Changed{Added: outcome.Added, Removed: outcome.Removed}}, err
}

func (s *Service) requireTag(ctx context.Context, tag string) error {
	if known, err := s.store.IsKnown(ctx, store.Tags, tag); known || err != nil {
		return err
	}
	return s.unknownTag(ctx, tag)
}

func (s *Service) unknownTag(ctx context.Context, tag string) error {
	known, err := s.store.Known(ctx, store.Tags, "")
	if err != nil {
		return err
	}
	return Unknown("tag", tag, known)
}

// change gives the same change to a stream of users.
func (s *Service) change(ctx context.Context, batches iter.Seq2[[]string, error], add, remove []string) (total store.Outcome, err error) {
	for users, err := range batches {
		if err != nil {
			return total, err
		}
		outcome, err := s.store.Apply(ctx, store.Tags, store.ChangeEach(users, add, remove))
		if total.Include(outcome); err != nil {
			return total, err
		}
	}
	return total, nil
}
