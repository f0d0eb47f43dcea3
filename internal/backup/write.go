package backup

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// batchSize bounds the members of one record, and the targets of one subject in it.
const batchSize = 5000

// A Keeper copies, after all the rest, keys that are right only if they are copied together or late, such as a lottery's.
type Keeper struct {
	// Claims reports whether a split or global key is left to Copy.
	Claims func(store.Key) bool
	Copy   func(context.Context, *Writer) error
}

// Summary counts what a backup holds.
type Summary struct {
	Users, Items int
	// Edges counts tag assignments, likes, follows and their like.
	Edges int
}

func (s *Summary) count(r record) {
	switch {
	case r.Kind == survivorsKind && r.Name == string(store.Users):
		s.Users += len(r.Members)
	case r.Kind == survivorsKind:
		s.Items += len(r.Members)
	}
	for _, targets := range r.Targets {
		s.Edges += len(targets)
	}
}

// Writer is a backup under way.
type Writer struct {
	store   *store.Store
	keepers []Keeper
	file    *fileWriter
	summary Summary
}

// Write copies a store that may be in use. It holds every write made before it
// began and some made since; merges and renames wait for it.
func Write(ctx context.Context, s *store.Store, out io.Writer, keepers ...Keeper) (Summary, error) {
	layout, err := s.Layout(ctx)
	if err != nil {
		return Summary{}, err
	}
	w := &Writer{store: s, keepers: keepers}
	if w.file, err = newFileWriter(out); err != nil {
		return Summary{}, err
	}
	// Merges and renames move data from keys not yet copied to keys already copied.
	err = w.Holding(ctx, store.MergeLease, func(ctx context.Context) error {
		// The keepers come after this lease is let go: a job they wait for may be waiting for a rename.
		err := w.Holding(ctx, store.RetireLease, w.copyUnclaimed)
		for i := 0; err == nil && i < len(keepers); i++ {
			err = keepers[i].Copy(ctx, w)
		}
		return err
	})
	if err == nil {
		err = s.RequireLayout(ctx, layout)
	}
	if err != nil {
		return Summary{}, err
	}
	return w.summary, w.file.finish()
}

// Holding runs fn under a lease. A backend that is too full to grant one grants
// none to the work it guards against either, so then fn runs without.
func (w *Writer) Holding(ctx context.Context, lease string, fn func(context.Context) error) error {
	ran := false
	err := w.store.WithLease(ctx, lease, func(ctx context.Context) error {
		ran = true
		return fn(ctx)
	})
	if !ran && (redis.HasErrorPrefix(err, "OOM") || redis.HasErrorPrefix(err, "MISCONF")) {
		return fn(ctx)
	}
	return err
}

func (w *Writer) add(r record) error {
	w.summary.count(r)
	return w.file.add(r)
}

// listing names the keys that are neither rosters nor relations.
type listing struct {
	splits  map[string]bool // by name
	singles map[store.Key]bool
}

// copyUnclaimed goes in an order that makes a change in between harmless: an address
// before the tag that unsubscribes it, and a saved query before the catalog of the tags it names.
func (w *Writer) copyUnclaimed(ctx context.Context) error {
	if err := w.copyRosters(ctx, rosterKind); err != nil {
		return err
	}
	found, err := w.list(ctx)
	if err != nil {
		return err
	}
	if err := w.Split(ctx, slices.Sorted(maps.Keys(found.splits))...); err != nil {
		return err
	}
	if err := w.store.EachKey(ctx, func(keys []store.Key) error { return w.copyEdges(ctx, keys) }); err != nil {
		return err
	}
	for key := range found.singles {
		if err := w.Keys(ctx, key.Full); err != nil {
			return err
		}
	}
	if err := w.copyCatalogs(ctx); err != nil {
		return err
	}
	return w.copyDeletions(ctx)
}

func (w *Writer) list(ctx context.Context) (listing, error) {
	found := listing{map[string]bool{}, map[store.Key]bool{}}
	return found, w.store.EachKey(ctx, func(keys []store.Key) error {
		for _, key := range keys {
			switch key.Placement {
			case store.RosterKey, store.ForwardKey, store.CatalogKey: // copied without a list
			case store.ReverseKey, store.StandingsKey, store.MarkerKey, store.TempKey: // a restore makes them afresh
			case store.SplitKey:
				if !w.claimed(key) {
					found.splits[key.Name] = true
				}
			case store.GlobalKey:
				if !w.claimed(key) && !w.store.IsStructure(key) && key.Full != w.store.IntentsKey() {
					found.singles[key] = true
				}
			default:
				return fault.Conflict("cannot back up the key %q, which is not of a kind that this build knows", key.Full)
			}
		}
		return nil
	})
}

func (w *Writer) claimed(key store.Key) bool {
	return slices.ContainsFunc(w.keepers, func(keeper Keeper) bool { return keeper.Claims(key) })
}

// copyDeletions lets a restore finish each deletion that overlapped the backup:
// it is still recorded, or else it has taken its subject off the roster.
func (w *Writer) copyDeletions(ctx context.Context) error {
	if err := w.Keys(ctx, w.store.IntentsKey()); err != nil {
		return err
	}
	return w.copyRosters(ctx, survivorsKind)
}

func (w *Writer) copyRosters(ctx context.Context, as kind) error {
	for _, roster := range []store.Roster{store.Users, store.Items} {
		if err := w.copyKeys(ctx, record{Kind: as, Name: string(roster)}, w.store.Rosters(roster)...); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) copyCatalogs(ctx context.Context) error {
	for _, rel := range store.Relations {
		if rel.Targets != "" {
			continue
		}
		catalogs := w.store.Across(func(p int) string { return w.store.Catalog(rel, p) })
		if err := w.copyKeys(ctx, record{Kind: catalogKind, Name: rel.Name}, catalogs...); err != nil {
			return err
		}
	}
	return nil
}

// copyEdges copies the forward sets among keys. A restore derives BlockedBy from Blocks, so that the two agree.
func (w *Writer) copyEdges(ctx context.Context, keys []store.Key) error {
	for _, rel := range store.Relations {
		var names, subjects []string
		for _, key := range keys {
			if key.Placement == store.ForwardKey && key.Relation == rel && rel != store.BlockedBy {
				names, subjects = append(names, key.Full), append(subjects, key.Name)
			}
		}
		sets, err := w.store.MembersOfEach(ctx, names)
		if err != nil {
			return err
		}
		r, size := record{Kind: edgesKind, Name: rel.Name}, 0
		for i, set := range sets {
			for targets := range slices.Chunk(set, batchSize) {
				r.Members, r.Targets = append(r.Members, subjects[i]), append(r.Targets, targets)
				if size += len(targets); size >= batchSize {
					if err := w.add(r); err != nil {
						return err
					}
					r.Members, r.Targets, size = nil, nil, 0
				}
			}
		}
		if size > 0 {
			if err := w.add(r); err != nil {
				return err
			}
		}
	}
	return nil
}
