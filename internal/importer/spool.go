package importer

import (
	"encoding/binary"
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"
)

const (
	bucketCount = 1024
	// chunkBytes is how much of a bucket stays in memory before it goes to disk.
	chunkBytes = 8 << 10
	// batchBytes is about how much of a spool is written to the store at a time.
	batchBytes = 2 << 20
)

// A record is what one row says about the user or item that it is filed under.
type record struct {
	// place orders the records of an import as its rows were.
	place int
	role  role
	// contact is a user's address or an item's link; name is also an item's title.
	contact, name string
	// values are the tags, items or users to add, or the parts of an order line.
	values []string
	// sets are tags that each displace the others with the same prefix.
	sets []string
}

type role uint8

const (
	statement role = iota
	// A claim, filed under an address, says that the user in name has that address.
	claim
	// An absorption says that the user whose id is the address in contact is to be merged into this one.
	absorption
	// forwardSet and reverseSet say which of the plain recipe's sets held a tag.
	forwardSet
	reverseSet
)

// A group is all the records filed under one key, in order.
type group struct {
	key     string
	records []record
}

// A spool brings together the records that share a key. It hashes keys into
// buckets and moves each bucket to a temporary file chunk by chunk, so that
// reading it back needs only a thousandth of it in memory.
type spool struct {
	buckets [bucketCount]bucket
	file    *os.File
	onDisk  int64
	size    int64
	err     error // the first failure to write
}

type bucket struct {
	chunks []chunk
	tail   []byte
	size   int64
	count  int // of records
}

type chunk struct{ offset, size int64 }

func (s *spool) add(key string, r record) {
	b := &s.buckets[xxhash.Sum64String(key)%bucketCount]
	data := append(binary.AppendUvarint(b.tail, uint64(r.place)), byte(r.role))
	data = appendText(appendText(appendText(data, key), r.contact), r.name)
	data = appendTexts(appendTexts(data, r.values), r.sets)
	grown := int64(len(data) - len(b.tail))
	b.tail, b.size, b.count, s.size = data, b.size+grown, b.count+1, s.size+grown
	if len(b.tail) >= chunkBytes {
		if err := s.flush(b); err != nil && s.err == nil {
			s.err = fmt.Errorf("keeping checked rows in %s: %w", os.TempDir(), err)
		}
		b.tail = b.tail[:0]
	}
}

func (s *spool) flush(b *bucket) (err error) {
	if s.file == nil {
		if s.file, err = tempFile(); err != nil {
			return err
		}
	}
	n, err := s.file.Write(b.tail)
	b.chunks = append(b.chunks, chunk{s.onDisk, int64(n)})
	s.onDisk += int64(n)
	return err
}

func (s *spool) close() {
	if s.file != nil {
		discard(s.file)
	}
}

// A part is a run of whole buckets.
type part struct {
	file    *os.File
	buckets []bucket
	size    int64
}

// parts divides the spool into batches.
func (s *spool) parts() iter.Seq[part] {
	return func(yield func(part) bool) {
		start, size := 0, int64(0)
		for i := range s.buckets {
			if size += s.buckets[i].size; size >= batchBytes || size > 0 && i == bucketCount-1 {
				if !yield(part{s.file, s.buckets[start : i+1], size}) {
					return
				}
				start, size = i+1, 0
			}
		}
	}
}

func (p part) read() ([]group, error) {
	var groups []group
	var data []byte
	for _, b := range p.buckets {
		data = slices.Grow(data[:0], int(b.size))
		for _, c := range b.chunks {
			data = data[:len(data)+int(c.size)]
			if _, err := p.file.ReadAt(data[len(data)-int(c.size):], c.offset); err != nil {
				return nil, err
			}
		}
		groups = appendGroups(groups, string(append(data, b.tail...)), b.count)
	}
	return groups, nil
}

// appendGroups decodes a bucket. The records' strings are parts of data.
func appendGroups(groups []group, data string, count int) []group {
	records, owners := make([]record, 0, count), make([]int32, 0, count)
	first, places := len(groups), make(map[string]int32, count/4)
	var sizes []int
	for d := (decoder{data: data}); d.data != ""; {
		place, role, key := d.number(), role(d.number()), d.text()
		owner, seen := places[key]
		if !seen {
			owner = int32(len(sizes))
			places[key], sizes, groups = owner, append(sizes, 0), append(groups, group{key: key})
		}
		sizes[owner]++
		records, owners = append(records, record{place, role, d.text(), d.text(), d.texts(), d.texts()}), append(owners, owner)
	}
	own := groups[first:]
	if len(own) == len(records) {
		for i := range own {
			own[i].records = records[i : i+1 : i+1]
		}
		return groups
	}
	slab := make([]record, len(records))
	for i, size := range sizes {
		own[i].records, slab = slab[:0:size], slab[size:]
	}
	for i, owner := range owners {
		own[owner].records = append(own[owner].records, records[i])
	}
	for _, g := range own {
		slices.SortStableFunc(g.records, func(a, b record) int { return a.place - b.place })
	}
	return groups
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

func appendTexts(data []byte, texts []string) []byte {
	data = binary.AppendUvarint(data, uint64(len(texts)))
	for _, text := range texts {
		data = appendText(data, text)
	}
	return data
}

// decoder reads what add wrote, which it trusts.
type decoder struct {
	data string
	slab []string // lists are cut from it, to spare an allocation each
}

func (d *decoder) number() (n int) {
	for shift := 0; ; shift += 7 {
		b := d.data[0]
		d.data, n = d.data[1:], n|int(b&0x7f)<<shift
		if b < 0x80 {
			return n
		}
	}
}

func (d *decoder) text() (text string) {
	n := d.number()
	text, d.data = d.data[:n], d.data[n:]
	return text
}

func (d *decoder) texts() (texts []string) {
	n := d.number()
	if len(d.slab) < n {
		d.slab = make([]string, max(n, min(len(d.data)/4, 1024)))
	}
	texts, d.slab = d.slab[:n:n], d.slab[n:]
	for i := range texts {
		texts[i] = d.text()
	}
	return texts
}
