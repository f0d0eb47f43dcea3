// Package faultfs is a journal.FS in memory that can fail and lose power, for tests.
package faultfs

import (
	"bytes"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/vennkit/venn/internal/engine/journal"
)

const sectorSize = 512

// Op is a kind of change.
type Op string

// The changes that a Hook sees.
const (
	Create   Op = "create"
	Write    Op = "write"
	Truncate Op = "truncate"
	Sync     Op = "sync"
	Rename   Op = "rename"
	Remove   Op = "remove"
	SyncDir  Op = "sync directory"
)

// Hook runs before each change and may block. Its error fails the change, though
// a failed write still stores its first half.
type Hook func(op Op, name string) error

// FS is a directory that knows which of its contents were synced.
type FS struct {
	mu            sync.Mutex
	files, synced map[string]*file
	hook          Hook
}

type file struct {
	fs           *FS
	name         string
	data, synced []byte
}

// New returns an empty directory.
func New() *FS { return &FS{files: map[string]*file{}} }

// SetHook replaces the hook, or removes it if hook is nil.
func (d *FS) SetHook(hook Hook) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hook = hook
}

// AfterPowerLoss returns a copy as a power cut might leave it: each name, size and
// sector that was not synced is either old or new. With a nil r, all are old.
func (d *FS) AfterPowerLoss(r *rand.Rand) *FS {
	d.mu.Lock()
	defer d.mu.Unlock()
	lucky := func() bool { return r != nil && r.IntN(2) == 0 }
	names := map[string]*file{}
	maps.Copy(names, d.files)
	maps.Copy(names, d.synced)
	after := New()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		f := d.synced[name]
		if lucky() {
			f = d.files[name]
		}
		if f == nil {
			continue
		}
		data := bytes.Clone(f.synced)
		if lucky() {
			data = resize(data, len(f.data))
		}
		for at, end := 0, min(len(data), len(f.data)); at < end; at += sectorSize {
			if lucky() {
				copy(data[at:], f.data[at:min(at+sectorSize, end)])
			}
		}
		after.files[name] = &file{after, name, data, bytes.Clone(data)}
	}
	after.synced = maps.Clone(after.files)
	return after
}

func resize(data []byte, size int) []byte {
	return append(data[:min(size, len(data))], make([]byte, max(size-len(data), 0))...)
}

// change runs apply under the lock unless the hook objects.
func (d *FS) change(op Op, name string, apply func()) error {
	d.mu.Lock()
	hook := d.hook
	d.mu.Unlock()
	if hook != nil {
		if err := hook(op, name); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	apply()
	return nil
}

// List implements journal.FS.
func (d *FS) List() ([]string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.files)), nil
}

// Open implements journal.FS.
func (d *FS) Open(name string) (journal.File, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.files[name] == nil {
		return nil, fs.ErrNotExist
	}
	return d.files[name], nil
}

// Create implements journal.FS.
func (d *FS) Create(name string) (journal.File, error) {
	f := &file{fs: d, name: name}
	return f, d.change(Create, name, func() { d.files[name] = f })
}

// Rename implements journal.FS.
func (d *FS) Rename(from, to string) error {
	return d.change(Rename, from, func() {
		d.files[to], d.files[from].name = d.files[from], to
		delete(d.files, from)
	})
}

// Remove implements journal.FS.
func (d *FS) Remove(name string) error {
	return d.change(Remove, name, func() { delete(d.files, name) })
}

// Sync implements journal.FS.
func (d *FS) Sync() error { return d.change(SyncDir, "", func() { d.synced = maps.Clone(d.files) }) }

func (f *file) Close() error { return nil }

func (f *file) Size() (int64, error) {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	return int64(len(f.data)), nil
}

func (f *file) ReadAt(p []byte, at int64) (int, error) {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	return bytes.NewReader(f.data).ReadAt(p, at)
}

func (f *file) WriteAt(p []byte, at int64) (int, error) {
	store := func() {
		f.data = resize(f.data, max(len(f.data), int(at)+len(p)))
		copy(f.data[at:], p)
	}
	err := f.fs.change(Write, f.name, store)
	if err != nil {
		f.fs.mu.Lock()
		defer f.fs.mu.Unlock()
		p = p[:len(p)/2]
		store()
	}
	return len(p), err
}

func (f *file) Truncate(size int64) error {
	return f.fs.change(Truncate, f.name, func() { f.data = resize(f.data, int(size)) })
}

func (f *file) Sync() error {
	return f.fs.change(Sync, f.name, func() { f.synced = append(f.synced[:0], f.data...) })
}
