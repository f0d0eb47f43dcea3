package social

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/vennkit/venn/internal/store"
)

// Check finds blocks that only one of the two users has, or that a follow
// defies; with repair it puts each such block fully in force. It is safe beside writers.
func (s *Service) Check(ctx context.Context, repair bool) ([]store.Problem, error) {
	blocks, err := s.allBlocks(ctx)
	if err != nil {
		return nil, err
	}
	var problems []store.Problem
	for batch := range slices.Chunk(blocks, store.MaxLimit) {
		details, err := s.inspect(ctx, batch...)
		if err != nil {
			return nil, err
		}
		for i, block := range batch {
			if details[i] == "" {
				continue
			}
			detail, err := s.confirm(ctx, block, repair)
			if err != nil {
				return nil, err
			}
			if detail != "" {
				problems = append(problems, store.Problem{Relation: store.Blocks.Name, Subject: block.User, Target: block.Other, Detail: detail})
			}
		}
	}
	return problems, nil
}

// allBlocks returns every block of which either half is stored, in order.
func (s *Service) allBlocks(ctx context.Context) ([]blockChange, error) {
	blocks := map[blockChange]bool{}
	err := s.store.EachKey(ctx, func(keys []store.Key) error {
		keys = slices.DeleteFunc(keys, func(key store.Key) bool {
			return key.Placement != store.ForwardKey || key.Relation != store.Blocks && key.Relation != store.BlockedBy
		})
		names := make([]string, len(keys))
		for i, key := range keys {
			names[i] = key.Full
		}
		sets, err := s.store.MembersOfEach(ctx, names)
		for i, others := range sets {
			for _, other := range others {
				if keys[i].Relation == store.Blocks {
					blocks[blockChange{User: keys[i].Name, Other: other}] = true
				} else {
					blocks[blockChange{User: other, Other: keys[i].Name}] = true
				}
			}
		}
		return err
	})
	return slices.SortedFunc(maps.Keys(blocks), func(a, b blockChange) int {
		return cmp.Or(cmp.Compare(a.User, b.User), cmp.Compare(a.Other, b.Other))
	}), err
}

// inspect says what is wrong with each block; "" if nothing is.
func (s *Service) inspect(ctx context.Context, blocks ...blockChange) ([]string, error) {
	var edges []edge
	for _, b := range blocks {
		edges = append(edges, edge{store.Blocks, b.User, b.Other}, edge{store.BlockedBy, b.Other, b.User},
			edge{store.Follows, b.User, b.Other}, edge{store.Follows, b.Other, b.User})
	}
	found, err := s.exist(ctx, edges)
	details := make([]string, len(blocks))
	for i := range blocks {
		switch has := found[4*i:]; {
		case has[0] != has[1]:
			details[i] = "stored for only one of the two users"
		case has[0] && (has[2] || has[3]):
			details[i] = "one of the two users still follows the other"
		}
	}
	return details, err
}

// confirm looks again while no change to the block is under way.
func (s *Service) confirm(ctx context.Context, block blockChange, repair bool) (detail string, err error) {
	err = s.store.WithLease(ctx, block.subject(), func(ctx context.Context) error {
		details, err := s.inspect(ctx, block)
		if detail = details[0]; err != nil || detail == "" || !repair {
			return err
		}
		return s.changeBlock(ctx, block)
	})
	return detail, err
}
