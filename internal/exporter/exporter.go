// Package exporter writes an audience to a file.
package exporter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/table"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/recommend"
)

const usersPerLookup = 5000

// Options say what an export holds. The zero value is CSV of everyone given.
type Options struct {
	// Format is csv, jsonl, ids, xlsx or listmonk.
	Format string
	// Mailing keeps one user for each address that has not unsubscribed. The
	// listmonk format always does.
	Mailing bool
	// Recommend is how many recommended items to list for each user.
	Recommend int
	// RecommendTag, if set, recommends only items that have this tag.
	RecommendTag string
}

// Check refuses options that no export can satisfy.
func (o Options) Check() error {
	switch {
	case o.format().open == nil:
		return fault.Invalid("unknown format %q; the formats are csv, jsonl, ids, xlsx and listmonk", o.Format)
	case o.Recommend < 0 || o.Recommend > recommend.MaxTopItems:
		return fault.Invalid("an export lists between 0 and %d recommendations for a user", recommend.MaxTopItems)
	case o.Recommend == 0 && o.RecommendTag != "":
		return fault.Invalid("a tag for recommendations needs their number too; give --recommend")
	case o.Recommend > 0 && o.Format == "ids":
		return fault.Invalid("the ids format has no place for recommendations; use csv or jsonl")
	}
	return nil
}

// ContentType is the media type of the format.
func (o Options) ContentType() string { return o.format().contentType }

// Extension is the ending, with its dot, of a file in the format.
func (o Options) Extension() string { return o.format().extension }

func (o Options) format() format { return formats[cmp.Or(o.Format, "csv")] }

// Summary counts the users that an export wrote and those that a mailing left out.
type Summary struct {
	Users         int `json:"users"`
	Unsubscribed  int `json:"unsubscribed"`
	NoAddress     int `json:"no_address"`
	SharedAddress int `json:"shared_address"`
}

func (s Summary) String() string {
	text := "Wrote " + english.Plural(s.Users, "user", "") + "."
	if s != (Summary{Users: s.Users}) {
		text += fmt.Sprintf(" Left out %d unsubscribed, %d with no address and %d whose address was already listed.", s.Unsubscribed, s.NoAddress, s.SharedAddress)
	}
	return text
}

// item is a recommended item.
type item struct {
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
	URL   string `json:"url,omitempty"`
}

// Exporter reads what an export says of each user.
type Exporter struct {
	Store *store.Store
	Tags  *tagging.Service
	Items *recommend.Service
}

// person is one row of an export.
type person struct {
	ID              string   `json:"id"`
	Email           string   `json:"email,omitempty"`
	Name            string   `json:"name,omitempty"`
	Tags            []string `json:"tags"`
	Recommendations []item   `json:"recommendations,omitzero"`
}

// Write writes a row for each id in users, which must give each id once. After
// an error, what was written is not a whole file. Nothing is written before
// users has given its first batch or ended.
func (e *Exporter) Write(ctx context.Context, w io.Writer, users iter.Seq2[[]string, error], opts Options) (Summary, error) {
	if err := opts.Check(); err != nil {
		return Summary{}, err
	}
	opts.Mailing = opts.Mailing || opts.Format == "listmonk"
	out, err := opts.format().open(w, opts)
	if err != nil {
		return Summary{}, err
	}
	defer out.Close()

	run := &export{Exporter: e, opts: opts}
	err = run.copy(ctx, out, users)
	if err == nil {
		err = out.Finish()
	}
	if errors.Is(err, table.ErrSheetFull) {
		err = fault.TooLarge("%v; use the csv format", err)
	}
	return run.summary, err
}

type export struct {
	*Exporter
	opts        Options
	summary     Summary
	recommender *recommend.Batch
	// unsubscribed is true for an address that must not be mailed, and false for one already listed.
	unsubscribed map[string]bool
}

// copy looks users up and writes them out while the next batch is being read.
func (x *export) copy(ctx context.Context, out encoder, users iter.Seq2[[]string, error]) error {
	group, ctx := errgroup.WithContext(ctx)
	batches := make(chan []person, 1)
	group.Go(func() error {
		for people := range batches {
			for i := range people {
				if err := out.encode(&people[i]); err != nil {
					return err
				}
			}
		}
		return nil
	})
	group.Go(func() error {
		defer close(batches)
		for ids, err := range users {
			if err != nil {
				return err
			}
			for ids := range slices.Chunk(ids, usersPerLookup) {
				people, err := x.lookUp(ctx, ids)
				if err != nil {
					return err
				}
				x.summary.Users += len(people)
				select {
				case batches <- people:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
		}
		return nil
	})
	return group.Wait()
}

func (x *export) lookUp(ctx context.Context, ids []string) ([]person, error) {
	people := make([]person, len(ids))
	for i, id := range ids {
		people[i].ID = id
	}
	idsOnly := x.opts.Format == "ids"
	if idsOnly && !x.opts.Mailing {
		return people, nil
	}
	profiles, err := x.Tags.Profiles(ctx, ids)
	if err != nil {
		return nil, err
	}
	for i, profile := range profiles {
		people[i].Email, people[i].Name = profile.Address(), profile.Name
	}
	if x.opts.Mailing {
		if people, err = x.mailable(ctx, ids, people); err != nil || idsOnly {
			return people, err
		}
	}
	if err := x.addTags(ctx, people); err != nil {
		return nil, err
	}
	return people, x.addRecommendations(ctx, people)
}

func (x *export) mailable(ctx context.Context, ids []string, people []person) (_ []person, err error) {
	if x.unsubscribed == nil {
		if x.unsubscribed, err = x.Tags.UnsubscribedAddresses(ctx); err != nil {
			return nil, err
		}
	}
	// An audience recorded earlier can name a deleted user whose id is an address.
	exists, err := x.Store.Holds(ctx, x.Store.RosterOf(store.Users), ids)
	if err != nil {
		return nil, err
	}
	kept := people[:0]
	for i, p := range people {
		switch unsubscribed, met := x.unsubscribed[p.Email]; {
		case p.Email == "" || !exists[i]:
			x.summary.NoAddress++
		case unsubscribed:
			x.summary.Unsubscribed++
		case met:
			x.summary.SharedAddress++
		default:
			x.unsubscribed[p.Email] = false
			kept = append(kept, p)
		}
	}
	return kept, nil
}

func idsOf(people []person) []string {
	ids := make([]string, len(people))
	for i, p := range people {
		ids[i] = p.ID
	}
	return ids
}

func (x *export) addTags(ctx context.Context, people []person) error {
	sets, err := x.Store.TargetsOfEach(ctx, store.Tags, idsOf(people))
	for i, tags := range sets {
		people[i].Tags = tags
	}
	return err
}

func (x *export) addRecommendations(ctx context.Context, people []person) (err error) {
	if x.opts.Recommend == 0 {
		return nil
	}
	if x.recommender == nil {
		if x.recommender, err = x.Items.NewBatch(ctx, x.opts.Recommend, x.opts.RecommendTag); err != nil {
			return err
		}
	}
	lists, err := x.recommender.TopItems(ctx, idsOf(people))
	for i, list := range lists {
		people[i].Recommendations = make([]item, len(list))
		for n, ranked := range list {
			people[i].Recommendations[n] = item{ranked.ID, ranked.Title, ranked.URL}
		}
	}
	return err
}
