package backup

import (
	"context"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// Split copies every partition's share of split keys.
func (w *Writer) Split(ctx context.Context, names ...string) error {
	for _, name := range names {
		if err := w.copyKeys(ctx, record{Kind: splitKind, Name: name}, w.store.Across(w.store.SplitKey(name))...); err != nil {
			return err
		}
	}
	return nil
}

// Keys copies global keys of any size, a batch at a time. A missing key is left out.
func (w *Writer) Keys(ctx context.Context, keys ...string) error {
	for _, key := range keys {
		if err := w.copyKeys(ctx, record{Kind: globalKind, Name: w.store.Parse(key).Name}, key); err != nil {
			return err
		}
	}
	return nil
}

// Whole copies a small global hash as it is at one moment, and returns it.
func (w *Writer) Whole(ctx context.Context, hash string) (map[string]string, error) {
	fields, err := w.store.Client.HGetAll(ctx, hash).Result()
	if err != nil {
		return nil, err
	}
	var items []string
	for name, value := range fields {
		items = append(items, name, value)
	}
	return fields, w.addItems(w.hashRecord(hash), items)
}

// Some copies those fields of a global hash that keep accepts, a batch at a time. Its values must be short.
func (w *Writer) Some(ctx context.Context, hash string, keep func(name, value string) bool) error {
	for pairs, err := range w.store.ScanFields(ctx, hash) {
		if err != nil {
			return err
		}
		var items []string
		for pair := range slices.Chunk(pairs, 2) {
			if keep(pair[0], pair[1]) {
				items = append(items, pair...)
			}
		}
		if err := w.addItems(w.hashRecord(hash), items); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) hashRecord(key string) record {
	return record{Kind: globalKind, Name: w.store.Parse(key).Name, Type: hashType}
}

// Discard takes back what has been copied of global keys.
func (w *Writer) Discard(keys ...string) error {
	for _, key := range keys {
		if err := w.add(record{Kind: discardKind, Name: w.store.Parse(key).Name}); err != nil {
			return err
		}
	}
	return nil
}

// copyKeys writes keys as records like r.
func (w *Writer) copyKeys(ctx context.Context, r record, keys ...string) error {
	var lives []*redis.DurationCmd
	types, err := store.Pipeline(ctx, w.store, keys, func(pipe redis.Pipeliner, key string) *redis.StatusCmd {
		lives = append(lives, pipe.PTTL(ctx, key))
		return pipe.Type(ctx, key)
	})
	for i := 0; err == nil && i < len(keys); i++ {
		r.Type, r.LifeMillis = types[i].Val(), max(0, lives[i].Val().Milliseconds())
		err = w.copyKey(ctx, r, keys[i])
	}
	return err
}

func (w *Writer) copyKey(ctx context.Context, r record, key string) error {
	client := w.store.Client
	scan, count := client.SScan, int64(batchSize)
	switch {
	case r.Type == noType:
		return nil
	case r.Type == setType:
	case r.Type == hashType:
		scan, count = client.HScan, fewestFields
	case r.Type == zsetType:
		scan = client.ZScan
	case r.Type == stringType && r.Kind == globalKind:
		value, err := client.Get(ctx, key).Result()
		if errors.Is(err, redis.Nil) {
			return nil
		} else if err != nil {
			return err
		}
		r.Values = []string{value}
		return w.add(r)
	default:
		return fault.Conflict("cannot back up the key %q: this build knows no such key of type %s", key, r.Type)
	}
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		items, next, err := scan(ctx, key, cursor, "", count).Result()
		if err == nil {
			err = w.addItems(r, items)
		}
		if err != nil {
			return err
		}
		if cursor = next; r.Type == hashType {
			count = fieldsToAsk(items)
		}
	}
	return nil
}

// A hash's values can be of any size, so it is read in batches of about hashBatchBytes.
const (
	hashBatchBytes = 512 << 10
	fewestFields   = 4
)

// fieldsToAsk sizes a hash's next batch by the fields and values of its last.
func fieldsToAsk(last []string) int64 {
	fit := len(last) / 2 * hashBatchBytes / (record{Members: last}.size() + 1)
	return int64(min(max(fit, fewestFields), batchSize))
}

// addItems takes a set's members, or else members and values in turn.
func (w *Writer) addItems(r record, items []string) error {
	for batch := range slices.Chunk(items, 2*batchSize) {
		r.Members, r.Values = batch, nil
		if r.Type != setType {
			r.Members = nil
			for pair := range slices.Chunk(batch, 2) {
				r.Members, r.Values = append(r.Members, pair[0]), append(r.Values, pair[1])
			}
		}
		if err := w.add(r); err != nil {
			return err
		}
	}
	return nil
}
