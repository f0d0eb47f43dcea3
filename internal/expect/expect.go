// Package expect has the assertions that the domain packages' tests share.
package expect

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// OK panics at an error.
func OK(err error) {
	if err != nil {
		panic(err)
	}
}

// Must returns a call's value, and panics at its error.
func Must[T any](value T, err error) T {
	OK(err)
	return value
}

// ErrOf returns a call's error.
func ErrOf[T any](_ T, err error) error { return err }

// Equal fails the test, with the difference, unless got is want.
func Equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// Refused fails the test unless err is of the kind and holds each of the words.
func Refused(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got error %v, want %q", err, kind)
		return
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("got error %q, want it to say %q", err, word)
		}
	}
}
