package main

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/social"
	"github.com/vennkit/venn/tagging/recommend"
)

// cutoff is the length of the lists that are judged.
const cutoff = 10

type qualityCmd struct {
	Data     string `arg:"" help:"A folder with MovieLens files, likes, orders, follows or an edge list; or a graph to generate: one-way, mixed or friendship."`
	Validate bool   `help:"Ignore the held-out pairs, and hold out a sixth of the training pairs instead. Tune with this."`
	Keep     uint64 `help:"Keep this percentage of the pairs, to make the data sparser." default:"100"`
	NoTags   bool   `help:"Leave out the items' tags."`
	scratchStore
}

// scratchStore says where a command loads its data.
type scratchStore struct {
	Redis string `help:"Use this server, which must be one that can be thrown away, instead of the bundled engine." placeholder:"URL"`
}

// with runs fn on a new store.
func (s scratchStore) with(ctx context.Context, fn func(*venn.App) error) error {
	dir, err := os.MkdirTemp("", "venn-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	opts := venn.Options{Dir: dir}
	if s.Redis != "" {
		opts = venn.Options{RedisURL: s.Redis, Prefix: fmt.Sprint("bench", os.Getpid())}
	}
	app, err := venn.Open(ctx, opts)
	if err != nil {
		return err
	}
	return errors.Join(fn(app), app.Close())
}

// A recommender returns a user's best new targets, up to cutoff.
type recommender func(user string) ([]string, error)

func (c *qualityCmd) Run(ctx context.Context) error {
	data, err := openDataset(c.Data)
	if err != nil {
		return err
	}
	if c.NoTags {
		data.items = nil
	}
	training, heldOut := c.split(data.pairs)
	known := newEdges(training, data.isGraph)
	maps.DeleteFunc(heldOut, func(user string, _ []string) bool { return len(known.out[user]) == 0 })
	if len(heldOut) == 0 {
		return errors.New("no user has both a training pair and a held-out pair")
	}
	fmt.Printf("%d training pairs, %d users judged\n\n%-36s %9s %9s\n", len(training), len(heldOut), "", "recall@10", "NDCG@10")
	for _, baseline := range known.baselines() {
		if err := judge(baseline.name, heldOut, known.recommender(baseline.score)); err != nil {
			return err
		}
	}
	return c.with(ctx, func(app *venn.App) error {
		load := loadLikes
		if data.isGraph {
			load = loadFollows
		}
		ask, err := load(ctx, app, training)
		if err != nil {
			return err
		}
		if err := app.Recommend.FillItems(ctx, data.items, false); err != nil {
			return err
		}
		return judge("Venn", heldOut, ask)
	})
}

// split holds out a pair when the CRC-32 of "a,b" is a multiple of five.
func (c *qualityCmd) split(pairs []pair) (training []pair, heldOut map[string][]string) {
	heldOut = map[string][]string{}
	for _, p := range pairs {
		text := p[0] + "," + p[1]
		held, hash := crc32.ChecksumIEEE([]byte(text))%5 == 0, xxhash.Sum64String(text)
		switch {
		case hash%100 >= c.Keep || held && c.Validate:
		case held || c.Validate && hash/100%6 == 0:
			heldOut[p[0]] = append(heldOut[p[0]], p[1])
		default:
			training = append(training, p)
		}
	}
	return training, heldOut
}

func loadLikes(ctx context.Context, app *venn.App, pairs []pair) (recommender, error) {
	likes := make([]recommend.Like, len(pairs))
	for i, p := range pairs {
		likes[i] = recommend.Like{User: p[0], Item: p[1]}
	}
	_, err := app.Recommend.LikeAll(ctx, likes)
	return func(user string) ([]string, error) {
		return rankedIDs(entriesOf(app.Recommend.RecommendedItems(ctx, user, "", venn.Page{Limit: cutoff})))
	}, err
}

func loadFollows(ctx context.Context, app *venn.App, pairs []pair) (recommender, error) {
	follows := make([]social.Follow, len(pairs))
	for i, p := range pairs {
		follows[i] = social.Follow{Follower: p[0], Followed: p[1]}
	}
	_, _, err := app.Social.FollowAll(ctx, follows)
	return func(user string) ([]string, error) {
		return rankedIDs(app.Social.WhoToFollow(ctx, user, venn.Page{Limit: cutoff}))
	}, err
}

// entriesOf drops the titles and links from a list of items.
func entriesOf(items venn.List[recommend.RankedItem], err error) (list venn.List[recommend.Ranked], _ error) {
	for _, item := range items.Items {
		list.Items = append(list.Items, item.Ranked)
	}
	return list, err
}

func rankedIDs(list venn.List[recommend.Ranked], err error) ([]string, error) {
	ids := make([]string, len(list.Items))
	for i, entry := range list.Items {
		ids[i] = entry.ID
	}
	return ids, err
}

// judge prints a recommender's mean recall and NDCG.
func judge(name string, heldOut map[string][]string, ask recommender) error {
	var recall, ndcg float64
	for user, wanted := range heldOut {
		got, err := ask(user)
		if err != nil {
			return fmt.Errorf("%s for %q: %w", name, user, err)
		}
		var hits, gain, ideal float64
		for place := range cutoff {
			worth := 1 / math.Log2(float64(place+2))
			if place < len(got) && slices.Contains(wanted, got[place]) {
				hits, gain = hits+1, gain+worth
			}
			if place < len(wanted) {
				ideal += worth
			}
		}
		recall, ndcg = recall+hits/float64(len(wanted)), ndcg+gain/ideal
	}
	users := float64(len(heldOut))
	fmt.Printf("%-36s %9.3f %9.3f\n", name, recall/users, ndcg/users)
	return nil
}
