package backup

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// An Eraser deletes a user or item as the app would.
type Eraser func(ctx context.Context, roster store.Roster, id string) error

// Restore fills an empty store, which must have been opened with Restoring. It
// finishes the work that the backup overlapped, with erase for deletions.
func (f *File) Restore(ctx context.Context, s *store.Store, erase Eraser) (Summary, error) {
	r := &restorer{store: s}
	err := s.Refill(ctx, func(ctx context.Context) error {
		if err := r.forgetDeparted(ctx); err != nil {
			return err
		}
		if err := r.load(ctx, f); err != nil {
			return err
		}
		if err := s.Resume(ctx); err != nil {
			return err
		}
		if err := r.eraseDeparted(ctx, erase); err != nil {
			return err
		}
		return r.forgetDeparted(ctx)
	})
	return r.summary, err
}

type restorer struct {
	store   *store.Store
	summary Summary
}

// load decodes each block while the one before it is being written.
func (r *restorer) load(ctx context.Context, f *File) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(1)
	err := f.eachBlock(func(b block) error {
		group.Go(func() error { return r.loadBlock(ctx, b) })
		return ctx.Err()
	})
	if failure := group.Wait(); failure != nil {
		return failure
	}
	return err
}

func (r *restorer) loadBlock(ctx context.Context, b block) error {
	// Edges commute with everything, and are written together so that each partition gets large calls.
	edges := map[*store.Relation][]store.Change{}
	for _, rec := range b.Records {
		r.summary.count(rec)
		rel, err := validate(rec)
		if err != nil {
			return err
		}
		if rec.Kind != edgesKind {
			if err := r.loadRecord(ctx, rec, rel); err != nil {
				return err
			}
			continue
		}
		for i, subject := range rec.Members {
			edges[rel] = append(edges[rel], store.Change{Subject: subject, Add: rec.Targets[i]})
			if rel == store.Blocks {
				edges[store.BlockedBy] = append(edges[store.BlockedBy], store.ChangeEach(rec.Targets[i], []string{subject}, nil)...)
			}
		}
	}
	for rel, changes := range edges {
		if err := r.loadEdges(ctx, rel, changes); err != nil {
			return err
		}
	}
	return nil
}

// validate returns the relation that a record names, if it is of a kind that names one.
func validate(rec record) (*store.Relation, error) {
	var whole bool
	switch rec.Kind {
	case edgesKind, catalogKind:
		i := slices.IndexFunc(store.Relations, func(rel *store.Relation) bool { return rel.Name == rec.Name })
		if i >= 0 && (rec.Kind == catalogKind || len(rec.Targets) == len(rec.Members)) {
			return store.Relations[i], nil
		}
	case rosterKind, survivorsKind:
		whole = rec.Name == string(store.Users) || rec.Name == string(store.Items)
	case discardKind:
		whole = true
	case splitKind, globalKind:
		whole = rec.Type == setType ||
			(rec.Type == hashType || rec.Type == zsetType) && len(rec.Values) == len(rec.Members) ||
			rec.Type == stringType && len(rec.Values) == 1 && rec.Kind != splitKind
	}
	if !whole {
		return nil, damaged("it holds a record that this build does not know")
	}
	return nil, nil
}

func (r *restorer) loadEdges(ctx context.Context, rel *store.Relation, changes []store.Change) error {
	if _, err := r.store.Apply(ctx, rel, changes); err != nil || rel.Targets == "" {
		return err
	}
	// A target may be newer than the roster in the backup.
	var targets []string
	for _, change := range changes {
		targets = append(targets, change.Add...)
	}
	slices.Sort(targets)
	return r.store.Scatter(ctx, "SADD", r.store.RosterOf(rel.Targets), slices.Compact(targets), nil)
}

// departed comes to hold those who were deleted while the backup was being taken.
func (r *restorer) departed(roster store.Roster) func(int) string {
	return func(p int) string { return r.store.Temp(p, "departed:"+string(roster)) }
}

func (r *restorer) loadRecord(ctx context.Context, rec record, rel *store.Relation) error {
	s, roster := r.store, store.Roster(rec.Name)
	switch rec.Kind {
	case rosterKind, survivorsKind:
		if err := s.Scatter(ctx, "SADD", r.store.RosterOf(roster), rec.Members, nil); err != nil {
			return err
		}
		if rec.Kind == rosterKind {
			return s.Scatter(ctx, "SADD", r.departed(roster), rec.Members, nil)
		}
		return s.Scatter(ctx, "SREM", r.departed(roster), rec.Members, nil)
	case catalogKind:
		rec.Type, rec.Values = zsetType, slices.Repeat([]string{"0"}, len(rec.Members))
		return r.put(ctx, rec, func(tag string) string { return s.Catalog(rel, s.PartitionOf(tag)) })
	case splitKind:
		keys := s.Across(s.SplitKey(rec.Name))
		return r.put(ctx, rec, func(member string) string { return keys[s.PartitionOf(member)] })
	case discardKind:
		return s.Client.Unlink(ctx, s.Global(rec.Name)).Err()
	}
	key := s.Global(rec.Name)
	if rec.Type == stringType {
		return s.Client.Set(ctx, key, rec.Values[0], rec.life()).Err()
	}
	return r.put(ctx, rec, func(string) string { return key })
}

func (r record) life() time.Duration { return time.Duration(r.LifeMillis) * time.Millisecond }

var addCommands = map[string]string{setType: "SADD", hashType: "HSET", zsetType: "ZADD"}

// put adds each of a record's members to the key that home gives for it.
func (r *restorer) put(ctx context.Context, rec record, home func(member string) string) error {
	commands := map[string][]any{}
	for i, member := range rec.Members {
		key := home(member)
		args := commands[key]
		if args == nil {
			args = []any{addCommands[rec.Type], key}
		}
		switch rec.Type {
		case hashType:
			args = append(args, member, rec.Values[i])
		case zsetType:
			args = append(args, rec.Values[i], member)
		default:
			args = append(args, member)
		}
		commands[key] = args
	}
	_, err := r.store.Client.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for key, args := range commands {
			pipe.Do(ctx, args...)
			if rec.LifeMillis > 0 {
				pipe.PExpire(ctx, key, rec.life())
			}
		}
		return nil
	})
	return err
}

func (r *restorer) eraseDeparted(ctx context.Context, erase Eraser) error {
	for _, roster := range []store.Roster{store.Users, store.Items} {
		ids, err := r.store.Members(ctx, r.store.Across(r.departed(roster))...)
		for i := 0; err == nil && i < len(ids); i++ {
			if err = erase(ctx, roster, ids[i]); errors.Is(err, fault.ErrNotFound) {
				err = nil // resumed work has deleted it
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *restorer) forgetDeparted(ctx context.Context) error {
	keys := slices.Concat(r.store.Across(r.departed(store.Users)), r.store.Across(r.departed(store.Items)))
	_, err := store.Pipeline(ctx, r.store, keys, func(pipe redis.Pipeliner, key string) *redis.IntCmd { return pipe.Unlink(ctx, key) })
	return err
}
