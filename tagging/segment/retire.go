package segment

import (
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/segment/query"
)

// drainPasses bounds the chase after a tag that a client keeps giving out; the tag then stays known.
const drainPasses = 10

//go:embed forget.lua
var forgetSource string
var forgetScript = store.NewScript(forgetSource)

// A retirement ends a tag: its holders move to To, or just lose it when To is empty.
type retirement struct {
	Tag string `json:"tag"`
	To  string `json:"to,omitempty"`
}

// tagLease names the lease under which all of a tag's holders are changed.
func tagLease(tag string) string { return "tag:" + tag }

func errRetiring(tag string) error {
	return fault.Conflict("the tag %q is being renamed or deleted; try again when that is done", tag)
}

// DeleteTag takes a tag from all its holders and forgets it, unless a segment or job uses it. It works
// in short steps, and is finished after a crash.
func (s *Service) DeleteTag(ctx context.Context, tag string) error {
	tag, err := store.CleanTag(tag)
	if err != nil {
		return err
	}
	return s.retire.Do(ctx, tagLease(tag), retirement{Tag: tag})
}

// RenameTag moves a tag's holders to another tag, which may exist already, rewrites saved queries to
// match and forgets the old tag. It works in short steps, and is finished after a crash.
func (s *Service) RenameTag(ctx context.Context, tag, to string) (tagging.TagCount, error) {
	both, err := store.CleanAll([]string{tag, to}, store.CleanTag)
	if err != nil {
		return tagging.TagCount{}, err
	}
	if tag, to = both[0], both[1]; tag != to {
		if err := s.retire.Do(ctx, tagLease(tag), retirement{tag, to}); err != nil {
			return tagging.TagCount{}, err
		}
	}
	return s.tags.Count(ctx, to)
}

// runRetirement copies, rewrites and only then drains, so that at every moment saved queries name a tag
// that has all the holders.
func (s *Service) runRetirement(ctx context.Context, r retirement) error {
	mark := retiringField + r.Tag
	err := s.edit(ctx, func(b *book) (edits, error) {
		if _, resumed := b.retiring[r.Tag]; resumed {
			return nil, nil
		}
		return edits{mark: r.To}, s.mayRetire(ctx, b, r)
	})
	if err != nil {
		return err
	}
	var successor []string
	if r.To != "" {
		successor = []string{r.To}
		if err := s.copyTag(ctx, r); err != nil {
			return err
		}
		if err := s.edit(ctx, r.rewrite); err != nil {
			return err
		}
	}
	err = s.store.EachPartition(ctx, func(ctx context.Context, p int) error { return s.drain(ctx, p, r.Tag, successor) })
	if err != nil {
		return err
	}
	return s.edit(ctx, func(*book) (edits, error) { return edits{mark: nil}, nil })
}

func (s *Service) copyTag(ctx context.Context, r retirement) error {
	if _, err := s.tags.Create(ctx, r.To); err != nil {
		return err
	}
	return s.store.EachPartition(ctx, func(ctx context.Context, p int) error {
		_, err := s.change(ctx, s.store.Scan(ctx, s.store.Reverse(store.Tags, p, r.Tag)), []string{r.To}, nil)
		return err
	})
}

// drain empties one partition of a tag. It adds the successor again, for those tagged since the copy.
func (s *Service) drain(ctx context.Context, partition int, tag string, successor []string) error {
	keys := []string{s.store.Catalog(store.Tags, partition), s.store.Reverse(store.Tags, partition, tag)}
	for range drainPasses {
		if _, err := s.change(ctx, s.store.Scan(ctx, keys[1]), successor, []string{tag}); err != nil {
			return err
		}
		if gone, err := s.store.Run(ctx, forgetScript, keys, tag).Bool(); gone || err != nil {
			return err
		}
	}
	return nil
}

func (r retirement) rewriteQuery(text string) (string, error) {
	return query.ReplaceTag(text, func(tag string) bool { return store.FoldTag(tag) == r.Tag }, r.To)
}

func (r retirement) rewrite(b *book) (edits, error) {
	changes := edits{renamedField: rand.Text()}
	for name, saved := range b.segments {
		text, err := r.rewriteQuery(saved.Query)
		if err != nil {
			return nil, err
		}
		if text != saved.Query {
			saved.Query = text
			changes[segmentField+name] = saved
		}
	}
	for name, job := range b.jobs {
		text, err := r.rewriteQuery(job.Query)
		if err != nil {
			return nil, err
		}
		if text != job.Query || job.Tag == r.Tag {
			if job.Query = text; job.Tag == r.Tag {
				job.Tag = r.To
			}
			changes[jobField+name] = job
		}
	}
	return changes, nil
}

// mayRetire refuses a retirement that would break a saved query or cross another.
func (s *Service) mayRetire(ctx context.Context, b *book, r retirement) error {
	if r.Tag == tagging.Unsubscribed {
		return errUnsubscribed
	}
	if err := s.requireTag(ctx, r.Tag); err != nil {
		return err
	}
	for tag, to := range b.retiring {
		if tag == r.To || to == r.Tag {
			return errRetiring(tag)
		}
	}
	users, err := s.strandedPrefixes(ctx, b, r)
	if err != nil {
		return err
	}
	if r.To != "" {
		if len(users) > 0 {
			return fault.Conflict("the tag %q cannot be renamed to %q: it is used by %s", r.Tag, r.To, strings.Join(users, ", "))
		}
		return s.mayRename(ctx, b, r)
	}
	users = append(b.usersOf(names(query.Tag, r.Tag)), users...)
	if keeper := b.keeperOf(r.Tag); keeper != "" {
		users = append(users, fmt.Sprintf("job %q (which keeps it)", keeper))
	}
	if len(users) > 0 {
		return fault.Conflict("the tag %q cannot be deleted: it is used by %s", r.Tag, strings.Join(users, ", "))
	}
	return nil
}

func (s *Service) mayRename(ctx context.Context, b *book, r retirement) error {
	merging, err := s.store.IsKnown(ctx, store.Tags, r.To)
	if err != nil {
		return err
	}
	for _, tag := range []string{r.Tag, r.To} {
		if keeper := b.keeperOf(tag); keeper != "" && (merging || r.To == tagging.Unsubscribed) {
			return fault.Conflict("job %q keeps the tag %q equal to its audience, so its next run would undo the merge", keeper, tag)
		}
	}
	for owner, text := range b.queries() {
		if rewritten, _ := r.rewriteQuery(text); len(rewritten) > query.MaxBytes {
			return fault.Conflict("with the new name, the query of %s would pass the limit of 64 KiB", owner)
		}
	}
	return nil
}

// strandedPrefixes describes the saved queries with a prefix that would match no tag after r.
func (s *Service) strandedPrefixes(ctx context.Context, b *book, r retirement) (users []string, err error) {
	stays := func(tag string) bool { _, leaving := b.retiring[tag]; return !leaving && tag != r.Tag }
	for owner, text := range b.queries() {
		for node := range nodesOf(text) {
			prefix := foldPrefix(node.Name)
			if node.Kind != query.Prefix || !strings.HasPrefix(r.Tag, prefix) || r.To != "" && strings.HasPrefix(r.To, prefix) {
				continue
			}
			tags, err := s.store.Known(ctx, store.Tags, prefix)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(tags, stays) {
				users = append(users, fmt.Sprintf("%s (as the last tag that %s matches)", owner, node))
			}
		}
	}
	slices.Sort(users)
	return slices.Compact(users), nil
}
