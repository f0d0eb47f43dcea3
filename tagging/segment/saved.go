package segment

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/segment/query"
)

// Segment is a query saved under a name, which other queries use as segment(name).
type Segment struct {
	Name    string    `json:"name"`
	Query   string    `json:"query"`
	Updated time.Time `json:"updated"`
}

// Save creates or replaces a segment. The query must be one that can run now, and must not lead back
// to the segment. The name is folded as a tag is.
func (s *Service) Save(ctx context.Context, name, text string) (Segment, error) {
	name, err := cleanName(name)
	if err != nil {
		return Segment{}, err
	}
	saved := Segment{Name: name, Query: text, Updated: time.Now().UTC().Truncate(time.Second)}
	return saved, s.edit(ctx, func(b *book) (edits, error) {
		return edits{segmentField + name: saved}, s.vet(ctx, b, text, name)
	})
}

// vet checks a query that is about to be saved, within the segments of trail.
func (s *Service) vet(ctx context.Context, b *book, text string, trail ...string) error {
	e := s.newEvaluation()
	e.book, e.trail, e.checkOnly = b, trail, true
	if _, err := e.resolve(ctx, text); err != nil {
		return err
	}
	if _, err := e.count(ctx); err != nil {
		return err
	}
	for tag := range b.retiring {
		if uses(text, names(query.Tag, tag)) {
			return errRetiring(tag)
		}
	}
	return nil
}

// Get returns a saved segment.
func (s *Service) Get(ctx context.Context, name string) (Segment, error) {
	b, err := s.currentBook(ctx)
	if err != nil {
		return Segment{}, err
	}
	return find(b.segments, "segment", name)
}

// List lists the saved segments by name.
func (s *Service) List(ctx context.Context, page store.Page) (store.List[Segment], error) {
	b, err := s.currentBook(ctx)
	if err != nil {
		return store.List[Segment]{}, err
	}
	return pageOf(b.segments, page)
}

// Delete removes a segment, unless another segment or a job uses it.
func (s *Service) Delete(ctx context.Context, name string) error {
	return s.edit(ctx, func(b *book) (edits, error) {
		saved, err := find(b.segments, "segment", name)
		if err != nil {
			return nil, err
		}
		if users := b.usersOf(names(query.Segment, saved.Name)); len(users) > 0 {
			return nil, fault.Conflict("the segment %q cannot be deleted: it is used by %s", saved.Name, strings.Join(users, ", "))
		}
		return edits{segmentField + saved.Name: nil}, nil
	})
}

func find[T any](records map[string]T, what, raw string) (T, error) {
	name, err := cleanName(raw)
	record, ok := records[name]
	if err == nil && !ok {
		err = Unknown(what, name, slices.Sorted(maps.Keys(records)))
	}
	return record, err
}

func pageOf[T any](records map[string]T, page store.Page) (store.List[T], error) {
	list, err := store.PageOfSorted(slices.Sorted(maps.Keys(records)), page)
	items := make([]T, len(list.Items))
	for i, name := range list.Items {
		items[i] = records[name]
	}
	return store.WithItems(list, items), err
}
