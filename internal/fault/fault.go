// Package fault holds the kinds of error that callers act on. Each error has
// a message fit to show a user, and may keep a private cause for the log.
package fault

import (
	"errors"
	"fmt"
)

// The kinds, for errors.Is.
var (
	ErrInvalid     = errors.New("invalid input")
	ErrTooLarge    = errors.New("past a limit")
	ErrNotFound    = errors.New("not found")
	ErrConflict    = errors.New("conflicts with the current state")
	ErrUnavailable = errors.New("backend unavailable")
)

// Error is a failure of a known kind.
type Error struct {
	Kind    error
	Message string
	// Position is the character of a query, counted from 1, that the message is about; 0 if none.
	Position int
	Cause    error
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return e.Message + ": " + e.Cause.Error()
	}
	return e.Message
}

// Is reports whether target is the error's kind.
func (e *Error) Is(target error) bool { return target == e.Kind }

func (e *Error) Unwrap() error { return e.Cause }

// Invalid reports input that can never succeed as it is.
func Invalid(format string, args ...any) error { return newError(ErrInvalid, format, args) }

// TooLarge reports input past a documented limit, which the message names.
func TooLarge(format string, args ...any) error { return newError(ErrTooLarge, format, args) }

// NotFound reports that the thing asked for does not exist.
func NotFound(format string, args ...any) error { return newError(ErrNotFound, format, args) }

// Conflict reports a request that the current state does not allow.
func Conflict(format string, args ...any) error { return newError(ErrConflict, format, args) }

// Unavailable reports a failure that may pass if the call is repeated. The cause may be nil.
func Unavailable(message string, cause error) error {
	return &Error{Kind: ErrUnavailable, Message: message, Cause: cause}
}

// IsRefusal reports whether err is the caller's mistake, so that repeating the call cannot help.
func IsRefusal(err error) bool {
	var known *Error
	return errors.As(err, &known) && !errors.Is(known, ErrUnavailable)
}

func newError(kind error, format string, args []any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}
