package store_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
)

func TestInterruptedWorkIsFinishedOnce(t *testing.T) {
	storetest.EachTarget(t, func(t *testing.T, target storetest.Target) {
		ctx, crash := t.Context(), errors.New("crash")
		failing := store.NewIntent(target.Open(t), "work", func(_ context.Context, payload string) error {
			if payload == "refused" {
				return fault.Invalid("no")
			}
			return crash
		})
		for subject, want := range map[string]error{"a": crash, "b": crash, "refused": fault.ErrInvalid} {
			if err := failing.Do(ctx, subject, subject); !errors.Is(err, want) {
				t.Fatalf("%s: got %v", subject, err)
			}
		}

		var done []string
		restarted := target.Open(t)
		working := store.NewIntent(restarted, "work", func(_ context.Context, payload string) error {
			done = append(done, payload)
			return nil
		})
		if err := errors.Join(working.Do(ctx, "b", "b again"), restarted.Resume(ctx), restarted.Resume(ctx)); err != nil {
			t.Fatal(err)
		}
		if want := []string{"b", "b again", "a"}; !slices.Equal(done, want) {
			t.Errorf("got %q, want %q", done, want)
		}
	})
}

func TestLeaseHasOneHolder(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		try := func() bool {
			ran, err := s.TryLease(t.Context(), "x", func(context.Context) error { return nil })
			if err != nil {
				t.Fatal(err)
			}
			return ran
		}
		during := true
		err := s.WithLease(t.Context(), "x", func(context.Context) error {
			during = try()
			return nil
		})
		if after := try(); err != nil || during || !after {
			t.Errorf("taken while held: %v; taken afterwards: %v; %v", during, after, err)
		}
	})
}
