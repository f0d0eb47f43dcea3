package main

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/vennkit/venn/internal/store"
)

const (
	edgesPerUser = 10
	usersPerItem = 10
	tagsPerItem  = 3
	// tastes is how many groups the users fall into. Half of a user's choices are the group's favourites.
	tastes = 200
	// A user's number of edges is log-normal with this spread, so one in a thousand has over 130.
	activitySpread = 1.0
	// returnedFollows is the share of follows that are followed back.
	returnedFollows = 0.1
	pairsPerBatch   = 100_000
)

func itemID(n int) string { return "item" + strconv.Itoa(n) }

func (b *bench) itemCount() int { return max(b.Users/usersPerItem, tastes) }

// choices yields edges from each user to about perUser distinct targets, numbered from the most popular.
func (b *bench) choices(stream uint64, targets int, perUser float64) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		random := rand.New(rand.NewPCG(b.Seed, stream))
		overall := rand.NewZipf(random, 1.05, 2, uint64(targets-1))
		inGroup := rand.NewZipf(random, 1.05, 2, uint64(max(targets/tastes, 1)-1))
		chosen := map[int]bool{}
		for user := range b.Users {
			activity := perUser * math.Exp(activitySpread*random.NormFloat64()-activitySpread*activitySpread/2)
			for clear(chosen); len(chosen) < min(int(activity+0.5), targets/2); {
				target := int(overall.Uint64())
				if random.IntN(2) == 0 {
					target = int(inGroup.Uint64())*tastes + user%tastes
				}
				if !chosen[target] && !yield(user, target) {
					return
				}
				chosen[target] = true
			}
		}
	}
}

func (b *bench) generatedLikes(perUser float64) iter.Seq[store.Pair] {
	return func(yield func(store.Pair) bool) {
		for user, item := range b.choices(1, b.itemCount(), perUser) {
			if !yield(store.Pair{Subject: userID(b.IDs, user), Target: itemID(item)}) {
				return
			}
		}
	}
}

func (b *bench) generatedFollows(perUser float64) iter.Seq[store.Pair] {
	return func(yield func(store.Pair) bool) {
		random := rand.New(rand.NewPCG(b.Seed, 2))
		for user, other := range b.choices(3, b.Users, perUser/(1+returnedFollows)) {
			from, to := userID(b.IDs, user), userID(b.IDs, other)
			if from != to && (!yield(store.Pair{Subject: from, Target: to}) || random.Float64() < returnedFollows && !yield(store.Pair{Subject: to, Target: from})) {
				return
			}
		}
	}
}

func (b *bench) generatedTags(yield func(store.Change) bool) {
	for user, tags := range b.population() {
		if !yield(store.Change{Subject: user, Add: append([]string{}, tags...)}) {
			return
		}
	}
}

func (b *bench) generatedItemTags(yield func(store.Change) bool) {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(b.Seed, 4)), 1.1, 3, tagCount-1)
	for item := range b.itemCount() {
		change := store.Change{Subject: itemID(item)}
		for range tagsPerItem {
			change.Add = append(change.Add, tagName(int(zipf.Uint64())))
		}
		if !yield(change) {
			return
		}
	}
}

// fillChanges and fillPairs store generated edges, and say how many there were.
func fillChanges(ctx context.Context, s *store.Store, rel *store.Relation, changes iter.Seq[store.Change]) error {
	return fill(rel, changes, pairsPerBatch/tagsPerUser, func(batch []store.Change) (store.Outcome, error) { return s.Apply(ctx, rel, batch) })
}

func fillPairs(ctx context.Context, s *store.Store, rel *store.Relation, pairs iter.Seq[store.Pair]) error {
	return fill(rel, pairs, pairsPerBatch, func(batch []store.Pair) (store.Outcome, error) { return s.Link(ctx, rel, batch...) })
}

func fill[T any](rel *store.Relation, values iter.Seq[T], size int, write func([]T) (store.Outcome, error)) error {
	start, added := time.Now(), 0
	var batch []T
	for value := range values {
		if batch = append(batch, value); len(batch) == size {
			outcome, err := write(batch)
			if err != nil {
				return err
			}
			added, batch = added+outcome.Added, batch[:0]
		}
	}
	outcome, err := write(batch)
	fmt.Printf("stored %d %s in %s\n", added+outcome.Added, rel.Name, formatSeconds(time.Since(start).Seconds()))
	return err
}
