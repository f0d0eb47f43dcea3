package command

import (
	"slices"

	"github.com/vennkit/venn/internal/engine/idset"
	"github.com/vennkit/venn/internal/engine/keyspace"
	"github.com/vennkit/venn/internal/engine/zset"
)

var aggregates = map[string]zset.Aggregate{"sum": zset.Sum, "min": zset.Min, "max": zset.Max}

// openOperands opens the counted sets and sorted sets, and returns the arguments after them.
func (c *call) openOperands() (sources []keyspace.Key, options [][]byte, err error) {
	args := c.args[c.cmd.keys.countAt:]
	n, err := parseInt(args[0])
	switch {
	case err != nil:
		return nil, nil, err
	case n < 1:
		return nil, nil, errorf("ERR at least 1 input key is needed for '%s' command", c.cmd.name)
	case n >= int64(len(args)):
		return nil, nil, errSyntax
	}
	sources, err = c.openAll(args[1:1+n], aSet, aZSet)
	return sources, args[1+n:], err
}

func combineSorted(op idset.Op) func(*call) error {
	return func(c *call) error {
		sources, options, err := c.openOperands()
		if err != nil {
			return err
		}
		storing := c.cmd.has(write)
		weights, aggregate, withScores := slices.Repeat([]float64{1}, len(sources)), zset.Sum, false
		for ok := false; len(options) > 0; options = options[1:] {
			switch word := options[0]; {
			case is(word, "weights") && op != idset.Diff && len(options) > len(weights):
				for i := range weights {
					options = options[1:]
					if weights[i], ok = parseFloat(options[0]); !ok {
						return replyError("ERR weight value is not a float")
					}
				}
			case is(word, "aggregate") && op != idset.Diff && len(options) > 1:
				options = options[1:]
				if aggregate, ok = aggregates[lower(options[0])]; !ok {
					return errSyntax
				}
			case is(word, "withscores") && !storing:
				withScores = true
			default:
				return errSyntax
			}
		}
		result := c.db.CombineSorted(op, aggregate, sources, weights)
		if storing {
			return c.count(c.db.StoreSortedSet(c.args[1], result))
		}
		c.replyEntries(result.ByRank(zset.Page{Count: result.Len()}), withScores)
		result.Release()
		return nil
	}
}

func zintercard(c *call) error {
	sources, options, err := c.openOperands()
	if err != nil {
		return err
	}
	limit, err := parseCardinalityLimit(options)
	if err != nil {
		return err
	}
	return c.count(min(limit, idset.InterLen(c.db.Sets(sources))))
}
