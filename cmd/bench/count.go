package main

import (
	"context"
	_ "embed"
	"fmt"
	"net/url"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/tagging"
)

//go:embed recipe_count.lua
var recipeCountSource string

// countsPerRound evens out the noise in a measurement that takes under a millisecond.
const countsPerRound = 100

// countRanks are the tags of the timed queries, by popularity.
var countRanks = []struct {
	name  string
	ranks [5]int
}{
	{"the five most held tags", [5]int{0, 1, 2, 3, 4}},
	{"common and rarer tags", [5]int{2, 30, 0, 9, 100}},
}

// runCount times GET /query/count beside the recipe's script, which is spared the HTTP hop.
func runCount(ctx context.Context, b *bench) error {
	venn, err := b.serve(ctx)
	if err != nil {
		return err
	}
	peers, err := b.peers(ctx)
	if err != nil {
		return err
	}
	var used []string
	for _, c := range countRanks {
		for _, rank := range c.ranks {
			used = append(used, tagName(rank))
		}
	}
	if err := b.loadTags(ctx, used, venn, peers); err != nil {
		return err
	}
	script := redis.NewScript(recipeCountSource)
	for _, c := range countRanks {
		var tags []any
		var keys []string
		for _, rank := range c.ranks {
			tags, keys = append(tags, tagName(rank)), append(keys, recipeTagKey(tagName(rank)))
		}
		query := fmt.Sprintf("(%s OR %s) AND %s AND %s AND NOT %s", tags...)
		ours, err := timed(venn.name, b.Rounds*countsPerRound, func() (int, error) {
			var reply struct{ Count int }
			err := venn.call(ctx, "GET /query/count?q="+url.QueryEscape(query), nil, &reply)
			return reply.Count, err
		})
		if err != nil {
			return err
		}
		theirs := make([]result, len(peers))
		for i, peer := range peers {
			theirs[i], err = timed(peer.name, b.Rounds, func() (int, error) {
				return script.Run(ctx, peer.client, append(keys, "scratch")).Int()
			})
			if err != nil {
				return err
			}
		}
		if err := report(fmt.Sprintf("HTTP count over %s: %s", c.name, query), seconds, ours, theirs...); err != nil {
			return err
		}
	}
	return nil
}

// loadTags gives Venn and its peers the population's holders of some tags. A count reads no others.
func (b *bench) loadTags(ctx context.Context, tags []string, venn *server, peers []*server) error {
	holders := map[string][]string{}
	for user, held := range b.population() {
		for _, tag := range held {
			if slices.Contains(tags, tag) {
				holders[tag] = append(holders[tag], user)
			}
		}
	}
	for tag, users := range holders {
		for chunk := range slices.Chunk(users, tagging.MaxUsers) {
			if err := venn.call(ctx, "POST /tags/"+tag+"/users", map[string]any{"add": chunk}, nil); err != nil {
				return err
			}
			for _, peer := range peers {
				if err := peer.client.SAdd(ctx, recipeTagKey(tag), chunk).Err(); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
