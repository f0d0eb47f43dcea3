package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/social"
	"github.com/vennkit/venn/tagging/recommend"
)

const (
	// requestsPerRound gives a 99th percentile some ground to stand on, and exactPerRound keeps the uncapped runs short.
	requestsPerRound = 100
	exactPerRound    = 20
	// busiest is how many of the most followed users and most liked items are timed apart.
	busiest = 10
	// mailingSize is how many users the batch for an export is timed on.
	mailingSize = 2000
)

// serveWithStore starts `venn serve`, and opens its store through its Redis port.
func (b *bench) serveWithStore(ctx context.Context) (*server, *store.Store, error) {
	venn, err := b.serve(ctx)
	if err != nil {
		return nil, nil, err
	}
	s, err := store.Open(ctx, store.Options{URL: venn.storeURL()})
	return venn, s, err
}

func (s *server) storeURL() string { return "redis://:" + token + "@" + s.Addr }

// someUsers returns users picked at random; the same on every call.
func (b *bench) someUsers(n int) []string {
	random, users := rand.New(rand.NewPCG(b.Seed, 5)), make([]string, n)
	for i := range users {
		users[i] = userID(b.IDs, random.IntN(b.Users))
	}
	return users
}

// timeEach times work on each id in turn.
func timeEach(name string, ids []string, work func(id string) error) (result, error) {
	next := 0
	return timed(name, len(ids), func() (any, error) {
		next++
		return nil, work(ids[next-1])
	})
}

func (s *server) timeList(ctx context.Context, route string, ids []string) (result, error) {
	return timeEach(s.name, ids, func(id string) error { return s.call(ctx, fmt.Sprintf("GET "+route+"?limit=10", id), nil, nil) })
}

// runSimilar times GET /users/{id}/similar beside the recipe's ZUNIONSTORE, which is spared the HTTP hop and the weights.
func runSimilar(ctx context.Context, b *bench) error {
	venn, s, err := b.serveWithStore(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := fillChanges(ctx, s, store.Tags, b.generatedTags); err != nil {
		return err
	}
	peers, err := b.peers(ctx)
	if err != nil {
		return err
	}
	users := b.someUsers(b.Rounds * requestsPerRound)
	ours, err := venn.timeList(ctx, "/users/%s/similar", users)
	if err != nil {
		return err
	}
	theirs := make([]result, len(peers))
	for i, peer := range peers {
		if err := b.loadRecipe(ctx, peer.client, false); err != nil {
			return err
		}
		theirs[i], err = timeEach(peer.name, users[:b.Rounds], func(user string) error {
			tags, err := s.Members(ctx, s.Forward(store.Tags, user))
			if err != nil {
				return err
			}
			return recipeSimilar(ctx, peer.client, tags)
		})
		if err != nil {
			return err
		}
	}
	if err := report("Ten most similar users", seconds, ours, theirs...); err != nil {
		return err
	}
	service := recommend.New(s)
	kept, _, err := scoreKept(ctx, users[:b.Rounds*exactPerRound], service.SimilarUsers, service.Exact().SimilarUsers)
	fmt.Printf("  %-26s %11.1f%%\n", "share of the exact score", 100*kept)
	return err
}

func recipeSimilar(ctx context.Context, client *redis.Client, tags []string) error {
	union := &redis.ZStore{}
	for _, tag := range tags {
		union.Keys = append(union.Keys, recipeTagKey(tag))
	}
	_, err := client.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.ZUnionStore(ctx, "scratch", union)
		pipe.ZRevRangeWithScores(ctx, "scratch", 0, cutoff)
		pipe.Unlink(ctx, "scratch")
		return nil
	})
	return err
}

// A ranking is one of the ranked lists.
type ranking func(ctx context.Context, id string, page store.Page) (store.List[recommend.Ranked], error)

// scoreKept scores the capped top ten by the exact list, and returns its share of the exact top ten's score: over all ids, and for the worst.
func scoreKept(ctx context.Context, ids []string, capped, exact ranking) (mean, worst float64, err error) {
	worst = 1
	for _, id := range ids {
		got, err := capped(ctx, id, store.Page{Limit: cutoff})
		if err != nil {
			return 0, 0, err
		}
		want, err := exact(ctx, id, store.Page{Limit: store.MaxLimit})
		if err != nil {
			return 0, 0, err
		}
		scores, kept, best := map[string]float64{}, 0.0, 0.0
		for place, entry := range want.Items {
			if scores[entry.ID] = entry.Score; place < cutoff {
				best += entry.Score
			}
		}
		for _, entry := range got.Items {
			kept += scores[entry.ID]
		}
		share := 1.0
		if best > 0 {
			share = kept / best
		}
		mean, worst = mean+share/float64(len(ids)), min(worst, share)
	}
	return mean, worst, nil
}

// runLists times every ranked list over HTTP, on ten tags, likes and follows a user, and measures
// what the caps on work lose.
func runLists(ctx context.Context, b *bench) error {
	venn, err := b.serve(ctx)
	if err != nil {
		return err
	}
	return b.fillAndMeasure(ctx, venn, venn.storeURL())
}

// runListsOnRedis times the ranked lists on one Redis server, with its default of 64 partitions.
func runListsOnRedis(ctx context.Context, b *bench) error {
	backend, err := b.peer(ctx, peerPrograms[0])
	if err != nil {
		return err
	}
	venn, err := b.serve(ctx, "--redis", backend.URL())
	if err != nil {
		return err
	}
	fmt.Println("on", backend.name)
	return b.fillAndMeasure(ctx, venn, backend.URL())
}

func (b *bench) fillAndMeasure(ctx context.Context, venn *server, storeURL string) error {
	s, err := store.Open(ctx, store.Options{URL: storeURL})
	if err != nil {
		return err
	}
	defer s.Close()
	if err := b.fillEverything(ctx, s, edgesPerUser); err != nil {
		return err
	}
	return b.measureLists(ctx, venn, s)
}

func (b *bench) fillEverything(ctx context.Context, s *store.Store, edges float64) error {
	if err := fillChanges(ctx, s, store.Tags, b.generatedTags); err != nil {
		return err
	}
	if err := fillChanges(ctx, s, store.ItemTags, b.generatedItemTags); err != nil {
		return err
	}
	if err := fillPairs(ctx, s, store.Likes, b.generatedLikes(edges)); err != nil {
		return err
	}
	return fillPairs(ctx, s, store.Follows, b.generatedFollows(edges))
}

func (b *bench) measureLists(ctx context.Context, venn *server, s *store.Store) error {
	users := b.someUsers(b.Rounds * requestsPerRound)
	// Items are asked about as often as they are liked.
	var items, stars, hits []string
	for _, item := range b.choices(6, b.itemCount(), edgesPerUser) {
		if items = append(items, itemID(item)); len(items) == len(users) {
			break
		}
	}
	for n := range busiest {
		stars, hits = append(stars, userID(b.IDs, n)), append(hits, itemID(n))
	}
	service, graph := recommend.New(s), social.New(s)
	exact := service.Exact()
	fmt.Printf("\n%-30s %10s %10s %14s %12s %12s\n", "", "median", "p99", "busiest, max", "score kept", "at worst")
	for _, list := range []struct {
		route         string
		ids, busy     []string
		capped, exact ranking
	}{
		{"/users/%s/similar", users, stars, service.SimilarUsers, exact.SimilarUsers},
		{"/users/%s/recommended-tags", users, stars, service.RecommendedTags, exact.RecommendedTags},
		{"/users/%s/recommended-items", users, stars, anyTag(service.RecommendedItems), anyTag(exact.RecommendedItems)},
		{"/items/%s/similar", items, hits, anyTag(service.SimilarItems), anyTag(exact.SimilarItems)},
		{"/users/%s/who-to-follow", users, stars, graph.WhoToFollow, graph.Exact().WhoToFollow},
	} {
		usual, err := venn.timeList(ctx, list.route, list.ids)
		if err != nil {
			return err
		}
		busy, err := venn.timeList(ctx, list.route, list.busy)
		if err != nil {
			return err
		}
		kept, worst, err := scoreKept(ctx, list.ids[:b.Rounds*exactPerRound], list.capped, list.exact)
		if err != nil {
			return err
		}
		fmt.Printf("%-30s %10s %10s %14s %11.1f%% %11.1f%%\n", fmt.Sprintf(list.route, "{id}"),
			formatSeconds(usual.median()), formatSeconds(usual.quantile(0.99)), formatSeconds(busy.quantile(1)), 100*kept, 100*worst)
	}
	if err := venn.timeAudiences(ctx, b.Users); err != nil {
		return err
	}
	return b.timeMailing(ctx, service)
}

// timeAudiences times items for the holders of twenty tags, from the most held to the rarest that some user is sure to have.
func (s *server) timeAudiences(ctx context.Context, users int) error {
	tags := make([]string, 20)
	for i := range tags {
		tags[i] = tagName(i * min(tagCount, users/10) / len(tags))
	}
	ours, err := timeEach(s.name, tags, func(tag string) error {
		return s.call(ctx, "GET /query/recommended-items?limit=10&q="+tag, nil, nil)
	})
	if err != nil {
		return err
	}
	return report("Items for the holders of a tag", seconds, ours)
}

func anyTag(list func(context.Context, string, string, store.Page) (store.List[recommend.RankedItem], error)) ranking {
	return func(ctx context.Context, id string, page store.Page) (store.List[recommend.Ranked], error) {
		return entriesOf(list(ctx, id, "", page))
	}
}

func (b *bench) timeMailing(ctx context.Context, service *recommend.Service) error {
	start := time.Now()
	batch, err := service.NewBatch(ctx, 3, "")
	if err != nil {
		return err
	}
	if _, err := batch.TopItems(ctx, b.someUsers(mailingSize)); err != nil {
		return err
	}
	return report("Users given their top three items, for an export", perSecond, result{name: "Venn", samples: []float64{mailingSize / time.Since(start).Seconds()}})
}
