package store

import (
	"context"
	_ "embed"
	"math"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
)

// weightUnit turns weights into integers, whose sums are the same in any order and on any backend.
const weightUnit = 1 << 24

//go:embed vote.lua
var voteSource string
var voteScript = NewScript(voteSource)

// A Ballot gives its weight to every member of a set that is split by its members' partitions.
type Ballot struct {
	Set    func(partition int) string
	Weight float64
}

// Vote returns the top members of the nominating sets by the summed weight of
// the ballots that hold them. Supporting sets add weight but no candidates, so
// a huge one costs no more than the candidates do. There can be up to a
// thousand ballots, and Score is a share of their total weight.
//
// All of a member's votes are in its own partition, so the result is exact.
func (s *Store) Vote(ctx context.Context, nominating, supporting []Ballot, top int) ([]Scored, error) {
	if len(nominating) == 0 {
		return nil, nil
	}
	ballots, sum := slices.Concat(nominating, supporting), 0.0
	for _, ballot := range ballots {
		sum += ballot.Weight
	}
	weights, total := make([]any, len(ballots)), 0
	for i, ballot := range ballots {
		weight := max(1, int(math.Round(ballot.Weight/sum*weightUnit)))
		weights[i], total = -weight, total+weight
	}
	// A partition seldom has more than twice its share of the best; if one does, ask again.
	for each := min(top, 2*top/s.Partitions()+16); ; each = top {
		lists := make([][]Scored, s.Partitions())
		err := s.EachPartition(ctx, func(ctx context.Context, partition int) error {
			keys := s.voteKeys(partition, ballots, len(supporting))
			reply, err := s.Run(ctx, voteScript, keys, append([]any{len(nominating), each - 1}, weights...)...).StringSlice()
			for pair := range slices.Chunk(reply, 2) {
				score, _ := strconv.ParseFloat(pair[1], 64) // the server wrote it
				lists[partition] = append(lists[partition], Scored{pair[0], -score / float64(total)})
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		best := slices.Concat(lists...)
		SortScored(best)
		best = best[:min(top, len(best))]
		cutShort := func(list []Scored) bool { return len(list) == each && slices.Contains(best, list[each-1]) }
		if each == top || !slices.ContainsFunc(lists, cutShort) {
			return best, nil
		}
	}
}

func (s *Store) voteKeys(partition int, ballots []Ballot, supporting int) []string {
	keys := []string{s.Temp(partition, "vote:scores"), s.Temp(partition, "vote:candidates")}
	for _, ballot := range ballots {
		keys = append(keys, ballot.Set(partition))
	}
	for i := range supporting {
		keys = append(keys, s.Temp(partition, "vote:"+strconv.Itoa(i)))
	}
	return keys
}

// Overlaps returns, for each target, how many of its subjects are in a set that is split by partition.
func (s *Store) Overlaps(ctx context.Context, set func(partition int) string, rel *Relation, targets []string) ([]int, error) {
	var pairs [][]string
	for p := range s.Partitions() {
		for _, target := range targets {
			pairs = append(pairs, []string{set(p), s.Reverse(rel, p, target)})
		}
	}
	cmds, err := Pipeline(ctx, s, pairs, func(pipe redis.Pipeliner, keys []string) *redis.IntCmd {
		return pipe.SInterCard(ctx, 0, keys...)
	})
	overlaps := make([]int, len(targets))
	for i, cmd := range cmds {
		overlaps[i%len(targets)] += int(cmd.Val())
	}
	return overlaps, err
}
