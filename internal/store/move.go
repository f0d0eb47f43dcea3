package store

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"
)

// Connected reports for each user whether they follow, block, or are followed or blocked by anyone.
func (s *Store) Connected(ctx context.Context, users []string) ([]bool, error) {
	followers, err := s.Popularity(ctx, Follows, users)
	if err != nil {
		return nil, err
	}
	outgoing, err := Pipeline(ctx, s, users, func(pipe redis.Pipeliner, user string) *redis.IntCmd {
		return pipe.Exists(ctx, s.Forward(Follows, user), s.Forward(Blocks, user), s.Forward(BlockedBy, user))
	})
	connected := make([]bool, len(users))
	for i, cmd := range outgoing {
		connected[i] = followers[i] > 0 || cmd.Val() > 0
	}
	return connected, err
}

// MoveAll is CopyEdges and Erase for many users who are not Connected: each of
// from is moved into the user at the same place in into. It reports who is
// gone; one who gained an edge meanwhile is not. Repeating the call is safe.
func (s *Store) MoveAll(ctx context.Context, from, into []string) (gone []bool, err error) {
	relations := slices.DeleteFunc(slices.Clone(Relations), func(rel *Relation) bool { return rel.Subjects != Users })
	for _, rel := range relations {
		if rel.Targets != Users {
			if err := s.moveTargets(ctx, rel, from, into); err != nil {
				return nil, err
			}
		}
	}
	erased, err := Pipeline(ctx, s, from, func(pipe redis.Pipeliner, user string) *redis.Cmd {
		keys := []string{s.Roster(Users, s.PartitionOf(user))}
		for _, rel := range relations {
			keys = append(keys, s.Forward(rel, user))
		}
		return eraseScript.script.Eval(ctx, pipe, keys, user) // a pipeline cannot recover from NOSCRIPT
	})
	for _, cmd := range erased {
		gone = append(gone, cmd.Val() == int64(1))
	}
	return gone, err
}

func (s *Store) moveTargets(ctx context.Context, rel *Relation, from, into []string) error {
	sets, err := s.MembersOfEach(ctx, s.Forwards(rel, from))
	if err != nil {
		return err
	}
	var additions, removals []Change
	for i, targets := range sets {
		if len(targets) > 0 {
			additions, removals = append(additions, Change{Subject: into[i], Add: targets}), append(removals, Change{Subject: from[i], Remove: targets})
		}
	}
	if _, err := s.Apply(ctx, rel, additions); err != nil {
		return err
	}
	_, err = s.Apply(ctx, rel, removals)
	return err
}
