package journal_test

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/engine/journal"
	"github.com/vennkit/venn/internal/engine/journal/faultfs"
)

// The files of sample.
const (
	snapshot = "engine-0000000002.snapshot"
	first    = "engine-0000000002.log"
	middle   = "engine-0000000003.log"
	last     = "engine-0000000004.log"

	sampleRecords = 18
	firstFrame    = 28
	frameHeader   = 24
)

type files map[string][]byte

// sample returns the files of a journal that was closed, or else killed.
func sample(t testing.TB, closed bool) files {
	fs := faultfs.New()
	c := mustOpen(t, journal.Options{FS: fs, SegmentSize: 800})
	check(t, errors.Join(c.add(1), c.snapshot(), c.add(sampleRecords-3)))
	if closed {
		check(t, c.Close())
	}
	f := read(t, fs)
	f[last] = f[last][:min(len(f[last]), 2000)] // fewer zeros
	if len(f) != 4 || f[last] == nil {
		t.Fatal("the sample has other files than these tests expect")
	}
	return f
}

func read(t testing.TB, fs *faultfs.FS) files {
	names, _ := fs.List()
	f := files{}
	for _, name := range names {
		file, err := fs.Open(name)
		check(t, err)
		f[name], err = io.ReadAll(io.NewSectionReader(file, 0, 1<<30))
		check(t, err)
	}
	return f
}

// open returns the number of records, or the damage, having checked that damage changed nothing.
func (f files) open(t testing.TB) (int, *journal.DamageError) {
	fs := faultfs.New()
	for name, data := range f {
		file, _ := fs.Create(name)
		_, err := file.WriteAt(data, 0)
		check(t, err)
	}
	c, err := openCounter(journal.Options{FS: fs})
	var damage *journal.DamageError
	if !errors.As(err, &damage) {
		check(t, err)
		check(t, c.Close())
	} else if !maps.EqualFunc(f, read(t, fs), bytes.Equal) {
		t.Errorf("files were changed after %v", err)
	}
	return c.count, damage
}

func (f files) end() int { return len(bytes.TrimRight(f[last], "\x00")) }

func TestDamageStopsStartUp(t *testing.T) {
	for _, c := range []struct {
		name       string
		harm       func(files)
		file, says string
	}{
		{"flipped bit", func(f files) { f[middle][firstFrame+frameHeader+5] ^= 1 }, middle, "offset 28: a frame does not match"},
		{"flipped bit in the newest segment", func(f files) { f[last][firstFrame+frameHeader+5] ^= 1 }, last, "offset 28"},
		{"flipped bit in the last commit", func(f files) { f[last][f.end()-9] ^= 1 }, last, "does not match"},
		{"length past the end", func(f files) { f[last][firstFrame+4] = 0x7f }, last, "offset 28: a frame header"},
		{"zeroed frame", func(f files) { clear(f[last][firstFrame:300]) }, last, "offset 28"},
		{"segment cut short", func(f files) { f[middle] = f[middle][:200] }, middle, "ends too soon"},
		{"segment cut between frames", func(f files) { f[middle] = f[middle][:firstFrame] }, middle, "ends too soon"},
		{"empty segment", func(f files) { f[last] = nil }, last, "ends too soon"},
		{"missing first segment", func(f files) { delete(f, first) }, first, "missing"},
		{"missing middle segment", func(f files) { delete(f, middle) }, middle, "missing"},
		{"missing newest segment", func(f files) { delete(f, last) }, last, "missing"},
		{"missing snapshot", func(f files) { delete(f, snapshot) }, "engine-0000000001.log", "missing"},
		{"swapped segments", func(f files) { f[first], f[middle] = f[middle], f[first] }, first, "written as " + middle},
		{"foreign file", func(f files) { f[first] = bytes.Repeat([]byte("text"), 20) }, first, "not a Venn"},
		{"newer log", func(f files) { f[last][8] = 2 }, last, "version 2 is newer"},
		{"newer snapshot", func(f files) { f[snapshot][8] = 2 }, snapshot, "version 2 is newer"},
		{"flipped bit in the snapshot", func(f files) { f[snapshot][firstFrame+frameHeader] ^= 1 }, snapshot, "offset 28"},
		{"snapshot without its end", func(f files) { f[snapshot] = f[snapshot][:len(f[snapshot])-frameHeader] }, snapshot, "ends too soon"},
		{"bytes after the snapshot", func(f files) { f[snapshot] = append(f[snapshot], 1) }, snapshot, "bytes follow"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := sample(t, false)
			c.harm(f)
			if _, damage := f.open(t); damage == nil || damage.File != c.file || !strings.Contains(damage.Error(), c.says) {
				t.Errorf("got %v, want %s and %q", damage, c.file, c.says)
			}
		})
	}
}

func TestTornTailIsDropped(t *testing.T) {
	for name, c := range map[string]struct {
		tear func(files)
		lost int
	}{
		"cut in the payload": {func(f files) { f[last] = f[last][:f.end()-3] }, 1},
		"cut in the header":  {func(f files) { f[last] = f[last][:f.end()-len(record(sampleRecords))-9] }, 1},
		"ends in zeros":      {func(f files) { clear(f[last][f.end()-50:]) }, 1},
		"garbage after it":   {func(f files) { f[last] = append(f[last][:f.end()], bytes.Repeat([]byte("DM?"), 30)...) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := sample(t, false)
			c.tear(f)
			if got, damage := f.open(t); damage != nil || got != sampleRecords-c.lost {
				t.Errorf("got %d records and %v", got, damage)
			}
		})
	}
}

func TestNoDamagedByteLosesDataSilently(t *testing.T) {
	f := sample(t, true)
	for name, data := range f {
		for i := range data {
			data[i] ^= 0x41
			if got, damage := f.open(t); damage == nil && got != sampleRecords || damage != nil && damage.Offset > int64(i) {
				t.Fatalf("%s, byte %d: got %d records and %v", name, i, got, damage)
			}
			data[i] ^= 0x41
		}
	}
}

// Whatever is spliced into a file, Open gives a prefix of the records or says where it stopped.
func FuzzOpen(f *testing.F) {
	intact := sample(f, true)
	f.Add(uint8(0), uint16(firstFrame), uint16(8), []byte("D\xff\xff\xff\xff\xff\xff\xff"))
	f.Add(uint8(3), uint16(100), uint16(0), intact[last][firstFrame:])
	f.Fuzz(func(t *testing.T, which uint8, at, drop uint16, insert []byte) {
		harmed, name := maps.Clone(intact), []string{snapshot, first, middle, last}[which%4]
		data := harmed[name]
		from := int(at) % len(data)
		harmed[name] = bytes.Join([][]byte{data[:from], insert, data[min(from+int(drop), len(data)):]}, nil)
		got, damage := harmed.open(t)
		if damage == nil && name != last && got != sampleRecords || damage != nil && strings.Contains(damage.Error(), "record ") {
			t.Errorf("got %d records and %v", got, damage)
		}
	})
}
