// Package importer reads users, items, likes, follows and orders into a store.
//
// An import has two passes. The first checks every row and files it in a spool
// under its user or item. The second takes the spool in batches, each holding
// all the rows of some users, and writes them. So nothing is written before
// everything is checked, and memory follows the batch and not the file. Every
// write can be repeated, which is how an interrupted import is finished.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/orders"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/table"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/recommend"
)

// batchesInFlight lets one batch be decoded while another is written.
const batchesInFlight = 2

// Importer holds what imports write to.
type Importer struct {
	Store  *store.Store
	Tags   *tagging.Service
	Items  *recommend.Service
	Orders *orders.History
	// Merge merges each user of from into the one at the same place in into.
	Merge func(ctx context.Context, from, into []string) error
}

// Checked is an import whose rows have all been read and found good. Close it, written or not.
type Checked struct {
	run  *run
	load loader
}

// Check makes the first pass over files of one kind. It needs no store.
func Check(ctx context.Context, kindName string, files []table.File, opts Options) (*Checked, error) {
	kind, err := kindNamed(kindName, opts)
	if err != nil {
		return nil, err
	}
	r := newRun(kindName, opts)
	load := kind.loader(r)
	if err := r.check(ctx, kind, load, files); err != nil {
		r.close()
		return nil, asFault(err)
	}
	return &Checked{r, load}, nil
}

// Close removes the rows that wait to be written.
func (c *Checked) Close() { c.run.close() }

// Write makes the second pass, once. After an error part may have been written;
// importing the same files again finishes the work.
func (im *Importer) Write(ctx context.Context, c *Checked) (Report, error) {
	c.run.Importer = im
	if err := c.load.write(ctx); err != nil {
		return Report{}, asFault(err)
	}
	return c.run.finish(), nil
}

// A loader is the part of an import that depends on its kind.
type loader interface {
	// open returns the function that checks and files each row of a table.
	// That function's error says what is wrong with the row.
	open(*sheet) (func(table.Row) error, error)
	write(context.Context) error
}

// run is the state of one import.
type run struct {
	// Importer is nil during the first pass.
	*Importer
	opts Options
	// subjects has records under the user or item they are about. Those that
	// involve an e-mail address wait in addresses until its user is known.
	subjects, addresses spool
	records             int
	cleanTags           map[string]string
	// tagFromMissing says of each --tag-from why its column was not found; nil once a table has it.
	tagFromMissing map[string]error
	// dates and numbers have a spelling for each table of orders.
	dates, numbers []*spelling

	mu       sync.Mutex // guards the rest
	report   Report
	progress Progress
}

func newRun(kind string, opts Options) *run {
	report := Report{Kind: kind, DryRun: opts.DryRun, Files: []Layout{}, SkippedFor: []Finding{}, Conflicts: []Finding{}, Notes: []string{}}
	return &run{opts: opts, report: report, cleanTags: map[string]string{}, tagFromMissing: map[string]error{}}
}

func (r *run) close() {
	r.subjects.close()
	r.addresses.close()
}

func (r *run) check(ctx context.Context, kind *kind, load loader, files []table.File) error {
	var size int64
	for _, file := range files {
		size += file.Size
	}
	r.begin(Checking, size)
	reading := kind.reading(r.opts)
	reading.Progress = r.advance
	for _, file := range files {
		err := table.Read(file, reading, func(t *table.Table) error {
			sheet, err := kind.bind(t, r.opts)
			if err != nil {
				return err
			}
			take, err := load.open(sheet)
			if err != nil {
				return err
			}
			r.report.Files = append(r.report.Files, sheet.layout())
			return r.checkRows(ctx, t, take)
		})
		if err != nil {
			return err
		}
	}
	return cmp.Or(r.checkTagFrom(), settle(r.dates), settle(r.numbers), r.subjects.err, r.addresses.err)
}

func (r *run) checkRows(ctx context.Context, t *table.Table, take func(table.Row) error) error {
	for {
		row, err := t.Next()
		if errors.Is(err, io.EOF) {
			for _, note := range t.Notes {
				r.report.Notes = append(r.report.Notes, t.Name+": "+note)
			}
			return nil
		}
		if r.report.Rows++; r.report.Rows%4096 == 0 {
			if err := errors.Join(ctx.Err(), r.subjects.err, r.addresses.err); err != nil {
				return err
			}
		}
		if err == nil {
			err = take(row)
		}
		if err != nil {
			if err := r.reject(t.Name, row.Line, err); err != nil {
				return err
			}
		}
	}
}

// leftOut is why a sound row has no place in an import.
type leftOut string

func (l leftOut) Error() string { return string(l) }

// cellError is what is wrong with one cell.
type cellError struct {
	column string
	cause  error
}

func (e cellError) Error() string { return fmt.Sprintf("column %q: %v", e.column, e.cause) }

// reject counts a row as skipped, or returns the error that stops the import.
func (r *run) reject(file string, line int, cause error) error {
	var (
		reason leftOut
		cell   cellError
		bad    *table.Error
	)
	switch {
	case errors.As(cause, &reason):
		r.report.Skipped++
		tally(&r.report.SkippedFor, string(reason), "")
		return nil
	case errors.As(cause, &cell):
		reason = leftOut(fmt.Sprintf("a bad value in column %q", cell.column))
		bad = &table.Error{File: file, Line: line, Cause: cell.Error()}
	case errors.As(cause, &bad) && bad.RowOnly:
		reason = "a malformed row"
	default:
		return cause
	}
	if !r.opts.SkipBadRows {
		return fault.Invalid("%v (nothing was imported; --skip-bad-rows leaves such rows out)", bad)
	}
	r.report.Skipped++
	tally(&r.report.SkippedFor, string(reason), bad.Error())
	return nil
}

// writeBatches calls write with every group of the spool, a few batches at a time.
func (r *run) writeBatches(ctx context.Context, write func(context.Context, []group) error) error {
	r.begin(Writing, r.subjects.size)
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(batchesInFlight)
	for part := range r.subjects.parts() {
		writers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			groups, err := part.read()
			if err == nil {
				err = write(ctx, groups)
			}
			r.advance(part.size)
			return err
		})
	}
	return writers.Wait()
}

// count changes the report from any goroutine.
func (r *run) count(change func(*Report)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.report)
}

func (r *run) begin(stage string, total int64) {
	r.progress = Progress{Stage: stage, Total: total}
	r.advance(0)
}

func (r *run) advance(by int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.progress.Done += by; r.opts.Progress != nil {
		r.opts.Progress(r.progress)
	}
}

// cleanTag is store.CleanTag with a memory, since a file repeats few tags many times.
func (r *run) cleanTag(raw string) (string, error) {
	const remembered = 1 << 15
	if tag, known := r.cleanTags[raw]; known {
		return tag, nil
	}
	raw = strings.Clone(raw) // or the map would keep the whole row alive
	tag, err := store.CleanTag(raw)
	if err == nil && len(r.cleanTags) < remembered {
		r.cleanTags[raw] = tag
	}
	return tag, err
}

// asFault marks a fault in a file's content as the caller's mistake.
func asFault(err error) error {
	if bad := new(table.Error); errors.As(err, &bad) {
		return fault.Invalid("%v", bad)
	}
	return err
}
