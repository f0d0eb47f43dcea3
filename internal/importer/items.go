package importer

import (
	"cmp"
	"context"

	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/table"
	"github.com/vennkit/venn/tagging/recommend"
)

type itemLoader struct{ *run }

func (l itemLoader) open(s *sheet) (func(table.Row) error, error) {
	columns, err := l.tagColumns(s)
	if err != nil {
		return nil, err
	}
	idAt, titleAt, urlAt := s.column("item"), s.column("title"), s.column("url")
	return func(row table.Row) error {
		id, err := s.requiredID(row, idAt)
		if err != nil {
			return err
		}
		titled, err := recommend.Item{ID: id, Title: s.text(row, titleAt)}.Clean()
		if err != nil {
			return s.blame(titleAt, err)
		}
		linked, err := recommend.Item{ID: id, URL: s.text(row, urlAt)}.Clean()
		if err != nil {
			return s.blame(urlAt, err)
		}
		tags, err := columns.tags(row)
		if err == nil {
			l.subjects.add(id, record{name: titled.Title, contact: linked.URL, values: tags})
		}
		return err
	}, nil
}

func (l itemLoader) write(ctx context.Context) error {
	return l.writeBatches(ctx, func(ctx context.Context, groups []group) error {
		items := make([]recommend.Item, len(groups))
		for i, g := range groups {
			item := recommend.Item{ID: g.key, Tags: union(g.records)}
			for _, r := range g.records {
				item.Title, item.URL = cmp.Or(r.name, item.Title), cmp.Or(r.contact, item.URL)
			}
			items[i] = item
		}
		outcome, err := l.fillItems(ctx, items)
		l.count(func(report *Report) { report.Assignments += outcome.Added })
		return err
	})
}

// fillItems stores the parts of items that are not empty.
func (r *run) fillItems(ctx context.Context, items []recommend.Item) (outcome store.Outcome, err error) {
	changes := make([]store.Change, len(items))
	for i := range items {
		changes[i] = store.Change{Subject: items[i].ID, Add: items[i].Tags}
		items[i].Tags = nil // they are added here, to be counted
	}
	if r.opts.DryRun {
		outcome, err = r.foresee(ctx, store.ItemTags, changes)
	} else if outcome, err = r.Store.Apply(ctx, store.ItemTags, changes); err == nil {
		err = r.Items.FillItems(ctx, items, false)
	}
	r.count(func(report *Report) {
		report.Items += len(items)
		report.NewItems += outcome.NewSubjects
	})
	return outcome, err
}
