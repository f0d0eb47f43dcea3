package keyspace

import (
	"bytes"
	"strconv"
	"testing"

	"github.com/vennkit/venn/internal/engine/idset"
)

type records [][]byte

func (r *records) Append(record []byte) uint64 {
	*r = append(*r, bytes.Clone(record))
	return uint64(len(*r))
}

// sampleRecord has nearly every kind of operation.
func sampleRecord() []byte {
	db, log := New(), new(records)
	defer db.Close()
	db.LogTo(log)
	key := func(name string) *Key {
		k := db.Find([]byte(name))
		return &k
	}
	var members [][]byte
	for i := range 300 {
		members = append(members, []byte(strconv.Itoa(i)))
	}
	db.AddMembers(key("s"), members)
	db.RemoveMembers(key("s"), members[:2])
	db.StoreSet([]byte("t"), idset.Union, []Key{*key("s")})
	db.Copy(key("t"), key("u"))
	db.Rename(key("u"), []byte("w"))
	db.SetString(key("v"), []byte("x"))
	db.WriteString(key("v"), 3, []byte("y"))
	db.SetDeadline(key("v"), 1<<50)
	db.SetField(key("h"), members[0], members[1])
	db.DeleteField(key("h"), members[0])
	db.SetScore(key("z"), 1, 0.5)
	db.RemoveScore(key("z"), 1)
	db.Commit()
	return (*log)[0]
}

func TestReplayRefusesWhatItDoesNotKnow(t *testing.T) {
	record := sampleRecord()
	for name, bad := range map[string][]byte{
		"empty":         nil,
		"newer version": append([]byte{recordVersion + 1}, record[1:]...),
		"new operation": append(bytes.Clone(record), 200, 0),
		"cut short":     record[:len(record)-1],
	} {
		db := New()
		if db.Replay(bad) == nil {
			t.Errorf("%s: no error", name)
		}
		db.Close()
	}
}

func FuzzReplay(f *testing.F) {
	f.Add(sampleRecord())
	f.Fuzz(func(_ *testing.T, record []byte) {
		db := New()
		defer db.Close()
		_ = db.replay(record, 1<<16)
	})
}
