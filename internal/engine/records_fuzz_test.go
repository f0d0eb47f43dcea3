package engine_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/vennkit/venn/internal/engine"
	"github.com/vennkit/venn/internal/engine/journal"
	"github.com/vennkit/venn/internal/engine/journal/faultfs"
)

// A record with a right checksum and any contents either loads or stops start-up.
func FuzzRecords(f *testing.F) {
	fs := faultfs.New()
	e, client := open(f, engine.Options{FS: fs})
	for _, source := range []string{
		`for i = 1, 300 do redis.call('SADD', 'big', i) end redis.call('SADD', 'small', 'a', 1) redis.call('SDIFFSTORE', 'diff', 'big', 'small')`,
		`redis.call('HSET', 'h', 'f', 'v') redis.call('ZADD', 'z', 1.5, 'a') redis.call('SET', 's', 'v', 'EX', 9999) redis.call('RENAME', 's', 't')`,
	} {
		check(f, client.Eval(f.Context(), source+" return 1", nil).Err())
	}
	logOnly := fs.AfterPowerLoss(nil)
	check(f, errors.Join(client.Save(f.Context()).Err(), e.Close()))
	seed := func(record []byte) error { f.Add(bytes.Clone(record)); return nil }
	for _, source := range []*faultfs.FS{logOnly, fs} {
		log, err := journal.Open(journal.Options{FS: source}, seed, seed)
		check(f, err)
		check(f, log.Close())
	}

	f.Fuzz(func(t *testing.T, record []byte) {
		fs := faultfs.New()
		log, err := journal.Open(journal.Options{FS: fs, EverySecond: true}, nil, nil)
		check(t, err)
		log.Append(record)
		check(t, log.Close())
		var damage *journal.DamageError
		if e, err := engine.Open(engine.Options{FS: fs}); !errors.As(err, &damage) {
			check(t, err)
			check(t, e.Close())
		}
	})
}
