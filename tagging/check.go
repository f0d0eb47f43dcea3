package tagging

import (
	"cmp"
	"context"
	_ "embed"
	"slices"

	"github.com/vennkit/venn/internal/store"
)

//go:embed check.lua
var checkSource string
var checkScript = store.NewScript(checkSource)

// Check finds addresses that are listed under a deleted user, as 0.1.0 left them; with repair
// it removes them. It is safe beside writers: a user exists before an address is listed under them.
func (s *Service) Check(ctx context.Context, repair bool) ([]store.Problem, error) {
	var problems []store.Problem
	for pairs, err := range s.store.ScanFields(ctx, s.store.Across(s.store.SplitKey(ownersKey))...) {
		if err != nil {
			return nil, err
		}
		var addresses, owners []string
		for pair := range slices.Chunk(pairs, 2) {
			addresses, owners = append(addresses, pair[0]), append(owners, pair[1])
		}
		exists, err := s.store.Holds(ctx, s.store.RosterOf(store.Users), owners)
		if err != nil {
			return nil, err
		}
		for i, address := range addresses {
			if exists[i] {
				continue
			}
			key := s.store.Split(s.store.PartitionOf(address), ownersKey)
			if listed, err := s.store.Run(ctx, checkScript, []string{key}, address, owners[i], repair).Bool(); err != nil {
				return nil, err
			} else if listed {
				problems = append(problems, store.Problem{Relation: ownersKey, Subject: owners[i], Target: address, Detail: "left over from a deleted user"})
			}
		}
	}
	slices.SortFunc(problems, func(a, b store.Problem) int { return cmp.Compare(a.Target, b.Target) })
	return slices.Compact(problems), nil
}
