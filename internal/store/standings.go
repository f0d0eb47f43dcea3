package store

import (
	"context"
	"maps"

	"github.com/redis/go-redis/v9"
)

// leadersRead is how many entries Leaders reads over all partitions, unless it is asked for more.
const leadersRead = 32_000

// Popularity is Degrees, in one command a partition where the relation keeps standings.
func (s *Store) Popularity(ctx context.Context, rel *Relation, targets []string) ([]int, error) {
	if rel.standings == "" || len(targets) == 0 {
		return s.Degrees(ctx, rel, targets)
	}
	cmds, err := Pipeline(ctx, s, s.allStandings(rel), func(pipe redis.Pipeliner, key string) *redis.FloatSliceCmd {
		return pipe.ZMScore(ctx, key, targets...)
	})
	counts := make([]int, len(targets))
	for _, cmd := range cmds {
		for i, score := range cmd.Val() {
			counts[i] -= int(score)
		}
	}
	return counts, err
}

// Leaders returns the top targets of a relation that keeps standings, scored by
// their number of subjects. Each partition's leaders only nominate, so one
// that leads in no partition is missed.
func (s *Store) Leaders(ctx context.Context, rel *Relation, top int) ([]Scored, error) {
	each := top
	if s.Partitions() > 1 {
		each = max(top, leadersRead/s.Partitions())
	}
	cmds, err := Pipeline(ctx, s, s.allStandings(rel), func(pipe redis.Pipeliner, key string) *redis.ZSliceCmd {
		return pipe.ZRangeWithScores(ctx, key, 0, int64(each)-1)
	})
	if err != nil {
		return nil, err
	}
	sums, partial := map[string]float64{}, false
	for _, cmd := range cmds {
		partial = partial || len(cmds) > 1 && len(cmd.Val()) == each
		for _, entry := range cmd.Val() {
			sums[entry.Member.(string)] -= entry.Score
		}
	}
	leaders := Best(maps.All(sums), 2*top)
	if partial {
		counts, err := s.Popularity(ctx, rel, IDs(leaders))
		if err != nil {
			return nil, err
		}
		for i, count := range counts {
			leaders[i].Score = float64(count)
		}
		SortScored(leaders)
	}
	return leaders[:min(top, len(leaders))], nil
}

func (s *Store) allStandings(rel *Relation) []string {
	return s.Across(func(p int) string { return s.Standings(rel, p) })
}
