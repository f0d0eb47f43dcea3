package importer

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/orders"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/table"
)

type likeLoader struct{ *run }

func (l likeLoader) open(s *sheet) (func(table.Row) error, error) {
	userAt, itemAt, ratingAt := s.column("id"), s.column("item"), s.column("rating")
	if l.opts.MinRating != 0 && ratingAt == noColumn {
		return nil, s.refuse("--min-rating needs a column of ratings; name it with --rating-column")
	}
	worst, best := math.Inf(1), math.Inf(-1)
	return func(row table.Row) error {
		user, item, err := s.pair(row, userAt, itemAt)
		if err != nil {
			return err
		}
		rating, _, unrated := s.number(row, ratingAt, table.DecimalPoint)
		switch {
		case l.opts.MinRating != 0 && unrated != nil:
			return s.blame(ratingAt, unrated)
		case l.opts.MinRating != 0 && rating < l.opts.MinRating:
			return leftOut("rated below --min-rating")
		case l.opts.MinRating == 0 && unrated == nil:
			// One star out of five is no like, and only the caller knows where liking starts.
			if worst, best = min(worst, rating), max(best, rating); worst < best && worst <= best/2 {
				return fault.Invalid("%s, line %d: the ratings run from %v to %v, so not every row is a like; give --min-rating, or --rating-column - to take them all",
					s.Name, row.Line, worst, best)
			}
		}
		l.subjects.add(user, record{values: []string{item}})
		return nil
	}, nil
}

func (l likeLoader) write(ctx context.Context) error {
	noOrders, err := l.Orders.Empty(ctx)
	if err != nil {
		return err
	}
	return l.writeBatches(ctx, func(ctx context.Context, groups []group) error {
		changes := additions(groups)
		var users []*string
		for i := range changes {
			users = append(users, &changes[i].Subject)
		}
		if err := l.toUsers(ctx, users); err != nil {
			return err
		}
		if !noOrders && !l.opts.DryRun {
			var likes []store.Pair
			for _, change := range changes {
				likes = append(likes, orders.Likes(change.Subject, change.Add)...)
			}
			if err := l.Orders.KeepLikes(ctx, likes); err != nil {
				return err
			}
		}
		outcome, err := l.link(ctx, store.Likes, changes)
		l.count(func(report *Report) {
			report.Users += len(changes)
			report.NewUsers += outcome.NewSubjects
			report.Assignments += outcome.Added
		})
		return err
	})
}

type followLoader struct{ *run }

const followsSelf = leftOut("a user cannot follow themselves")

func (l followLoader) open(s *sheet) (func(table.Row) error, error) {
	followerAt, followedAt := s.column("follower"), s.column("followed")
	if err := checkUnknownHeader(s); err != nil {
		return nil, err
	}
	return func(row table.Row) error {
		if strings.HasPrefix(row.Cells[0], "# ") {
			return leftOut("a comment")
		}
		follower, followed, err := s.pair(row, followerAt, followedAt)
		if err != nil {
			return err
		}
		if follower == followed {
			return followsSelf
		}
		l.subjects.add(follower, record{values: []string{followed}})
		l.subjects.add(followed, record{}) // so that every user is counted, and once
		return nil
	}, nil
}

// checkUnknownHeader refuses a list of numbers or addresses that starts with words.
func checkUnknownHeader(s *sheet) error {
	rows := s.Peek(surveyRows)
	hasWords := func(row table.Row) bool { return !slices.ContainsFunc(row.Cells, isValue) }
	if s.Format != table.BareFormat || len(rows) < 2 || !hasWords(rows[0]) || slices.ContainsFunc(rows[1:], hasWords) {
		return nil
	}
	cause := fmt.Sprintf("%q looks like a header, but not a known one; name the columns with --follower-column and --followed-column", rows[0].Cells)
	return &table.Error{File: s.Name, Line: rows[0].Line, Cause: cause}
}

func (l followLoader) write(ctx context.Context) error {
	// Users are counted first, since a follow creates the followed user in any batch.
	err := l.writeBatches(ctx, func(ctx context.Context, groups []group) error {
		changes, err := l.follows(ctx, groups)
		if err != nil {
			return err
		}
		exists, err := l.exist(ctx, store.Users, subjectsOf(changes))
		l.count(func(report *Report) {
			report.Users += len(exists)
			report.NewUsers += len(exists) - len(store.Where(exists, exists))
		})
		return err
	})
	if err != nil {
		return err
	}
	return l.writeBatches(ctx, func(ctx context.Context, groups []group) error {
		changes, err := l.follows(ctx, groups)
		if err != nil {
			return err
		}
		outcome, err := l.link(ctx, store.Follows, changes)
		l.count(func(report *Report) {
			report.Assignments += outcome.Added
			for range outcome.Barred {
				report.Skipped++
				tally(&report.SkippedFor, "one of the users blocks the other", "")
			}
		})
		return err
	})
}

// follows returns the groups' follows with every address replaced by its user.
func (l followLoader) follows(ctx context.Context, groups []group) ([]store.Change, error) {
	changes := additions(groups)
	var users []*string
	for i := range changes {
		users = append(users, &changes[i].Subject)
		for j := range changes[i].Add {
			users = append(users, &changes[i].Add[j])
		}
	}
	err := l.toUsers(ctx, users)
	for i, change := range changes {
		changes[i].Add = slices.DeleteFunc(change.Add, func(user string) bool { return user == change.Subject })
	}
	return changes, err
}

func (s *sheet) pair(row table.Row, firstAt, secondAt int) (first, second string, err error) {
	if first, err = s.requiredID(row, firstAt); err == nil {
		second, err = s.requiredID(row, secondAt)
	}
	return first, second, err
}

func additions(groups []group) []store.Change {
	changes := make([]store.Change, len(groups))
	for i, g := range groups {
		changes[i] = store.Change{Subject: g.key, Add: union(g.records)}
	}
	return changes
}
