package segment

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/store"
)

// The fields of the book's hash. Those that end in a colon are followed by a name and hold JSON.
const (
	versionField  = "version" // changes with every edit
	renamedField  = "renamed" // changes when a rename is about to empty the old tag
	segmentField  = "segment:"
	jobField      = "job:"
	retiringField = "retiring:"
)

//go:embed book.lua
var bookSource string
var bookScript = store.NewScript(bookSource)

// A book is every saved definition at one moment. They share one hash and one version, so a rule that
// spans several (no loops, nothing in use is deleted) holds even when two edits race. It is never changed.
type book struct {
	fields   map[string]string
	segments map[string]Segment
	jobs     map[string]savedJob
	// retiring maps each tag that is being renamed or deleted to its new name, if any.
	retiring map[string]string
}

func (s *Service) bookKey() string { return s.store.Meta("definitions") }

// currentBook reads the book, unless the copy read last is still current.
func (s *Service) currentBook(ctx context.Context) (*book, error) {
	if last := s.lastBook.Load(); last != nil {
		version, err := s.store.Client.HGet(ctx, s.bookKey(), versionField).Result()
		if err != nil && !errors.Is(err, redis.Nil) {
			return nil, err
		}
		if version == last.fields[versionField] {
			return last, nil
		}
	}
	fields, err := s.store.Client.HGetAll(ctx, s.bookKey()).Result()
	if err != nil {
		return nil, err
	}
	b := &book{fields: fields}
	err = errors.Join(
		decodeFields(fields, segmentField, &b.segments),
		decodeFields(fields, jobField, &b.jobs),
		decodeFields(fields, retiringField, &b.retiring),
	)
	if err != nil {
		return nil, err
	}
	s.lastBook.Store(b)
	return b, nil
}

func decodeFields[T any](fields map[string]string, prefix string, into *map[string]T) error {
	*into = map[string]T{}
	for field, data := range fields {
		if name, ok := strings.CutPrefix(field, prefix); ok {
			var record T
			if err := json.Unmarshal([]byte(data), &record); err != nil {
				return fmt.Errorf("the stored record %q is damaged: %w", field, err)
			}
			(*into)[name] = record
		}
	}
	return nil
}

// edits maps fields of the book to their new values; nil deletes.
type edits map[string]any

// edit applies what decide returns, and asks again if the book changed meanwhile.
func (s *Service) edit(ctx context.Context, decide func(*book) (edits, error)) error {
	for {
		b, err := s.currentBook(ctx)
		if err != nil {
			return err
		}
		changes, err := decide(b)
		if err != nil || len(changes) == 0 {
			return err
		}
		args := []any{b.fields[versionField], rand.Text()}
		for field, value := range changes {
			var data []byte
			if value != nil {
				if data, err = json.Marshal(value); err != nil {
					return err
				}
			}
			args = append(args, field, data)
		}
		if done, err := s.store.Run(ctx, bookScript, []string{s.bookKey()}, args...).Bool(); done || err != nil {
			return err
		}
	}
}
