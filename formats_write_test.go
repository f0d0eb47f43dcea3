package venn_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/engine"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/lottery"
	"github.com/vennkit/venn/tagging/recommend"
	"github.com/vennkit/venn/tagging/segment"
)

var newSamples = flag.String("write-samples", "", "write the sample shop in today's formats, under this version number")

func TestWritingSamples(t *testing.T) {
	ctx, dir, data := t.Context(), t.TempDir(), t.TempDir()
	version := "0"
	if *newSamples != "" {
		dir, version = samplesDir, *newSamples
	}
	write := func(name string, contents []byte) {
		path := filepath.Join(dir, strings.Replace(name, "VERSION", version, 1))
		must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, contents, 0o600)))
	}
	server := must(engine.Open(engine.Options{Dir: data}))
	defer server.Close()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = server.Serve(listener, engine.Access{}) }()
	client := redis.NewClient(&redis.Options{Addr: listener.Addr().String()})
	defer client.Close()
	s := shop{openApp(t, storetest.Target{URL: "redis://" + listener.Addr().String(), Partitions: 4}), t}

	// The snapshot gets the first half and the log the rest.
	fillSampleShop(s, func() {
		must(client.BgRewriteAOF(ctx).Result())
		storetest.Eventually(t, func() error {
			if client.InfoMap(ctx, "persistence").Item("Persistence", "aof_rewrite_in_progress") != "0" {
				return errors.New("the snapshot is never finished")
			}
			return nil
		})
	})
	var backup, receipt bytes.Buffer
	must(s.Backup(ctx, &backup))
	must(0, must(s.Lotteries.Receipt(ctx, "spring")).Write(&receipt))
	write("backup-VERSION.venn", backup.Bytes())
	write("receipt-VERSION.json", receipt.Bytes())
	write("keys-VERSION.jsonl", keysAsCommands(t, client))
	must(0, server.Close())
	for _, path := range must(filepath.Glob(filepath.Join(data, "engine-*"))) {
		write(filepath.Join("engine-VERSION", filepath.Base(path)), must(os.ReadFile(path)))
	}

	reopened := must(venn.Open(ctx, venn.Options{Dir: data}))
	defer reopened.Close()
	wantSampleShop(shop{reopened, t})
}

// keysAsCommands gives, for each lasting key, the command that stores it as a line of JSON.
func keysAsCommands(t *testing.T, client *redis.Client) []byte {
	ctx := t.Context()
	var lines bytes.Buffer
	for _, key := range slices.Sorted(slices.Values(must(client.Keys(ctx, "*").Result()))) {
		var command []any
		switch kind := must(client.Type(ctx, key).Result()); {
		case strings.Contains(key, "}:tmp:"):
			continue
		case kind == "set":
			command = []any{"SADD", key}
			for _, member := range slices.Sorted(slices.Values(must(client.SMembers(ctx, key).Result()))) {
				command = append(command, member)
			}
		case kind == "hash":
			command = []any{"HSET", key}
			fields := must(client.HGetAll(ctx, key).Result())
			for _, field := range slices.Sorted(maps.Keys(fields)) {
				command = append(command, field, fields[field])
			}
		default:
			command = []any{"ZADD", key}
			for _, z := range must(client.ZRangeWithScores(ctx, key, 0, -1).Result()) {
				command = append(command, z.Score, z.Member)
			}
		}
		must(0, json.NewEncoder(&lines).Encode(command))
	}
	return lines.Bytes()
}

const sampleRandomness = "4 8 15 16 23 42"

var firstSampleDraw = lottery.DrawRequest{Count: 1, Randomness: sampleRandomness, IdempotencyKey: "first"}

// fillSampleShop stores something of every kind, and calls halfway in between.
func fillSampleShop(s shop, halfway func()) {
	ctx := s.t.Context()
	s.users("user,email,name,tags\nann,ann@example.com,Ann Ång,\"tea, Crème {x}\"\nbo,bo@example.com,,tea\ncy,,,coffee\n007,,,\ngone,gone@example.com,,unsubscribed\n")
	s.load("orders", venn.ImportOptions{}, "customer,order,item,quantity,price,date\nann,1,pot,1,50.00,2024-01-05\n")
	expires := time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC)
	must(s.Recommend.PutItem(ctx, recommend.Item{ID: "pot", Title: "Teapot", URL: "https://example.com/pot", Tags: []string{"china"}, Hidden: true, Expires: &expires}))
	must(s.Recommend.Like(ctx, "bo", "pot"))
	must(s.Recommend.Dismiss(ctx, "cy", "pot"))
	must(s.Social.Follow(ctx, "ann", "bo"))
	must(s.Segments.Save(ctx, "regular", "tea AND NOT coffee"))
	must(s.Lotteries.Create(ctx, "spring", lottery.Terms{Prizes: []lottery.Prize{{Name: "mug", Count: 2, Codes: []string{"A", "B", "C"}}}}))
	halfway()
	must(0, s.DeleteUser(ctx, "gone"))
	must(s.Tags.Create(ctx, "unheld"))
	must(s.Social.Follow(ctx, "cy", "bo"))
	must(0, s.Social.Block(ctx, "ann", "cy"))
	must(s.Jobs.Save(ctx, "weekly", segment.JobSettings{Query: "segment(regular)", Schedule: "0 9 * * 1"}))
	must(s.Jobs.Run(ctx, "weekly"))
	must(s.Lotteries.Create(ctx, "summer", lottery.Terms{Prizes: []lottery.Prize{{Name: "hat", Count: 1}}}))
	must(s.Lotteries.Enter(ctx, "summer", []string{"007"}, 3))
	must(s.EnterQuery(ctx, "spring", "all()", 2))
	must(s.Lotteries.Close(ctx, "spring", "The town lotto"))
	must(s.Lotteries.Replace(ctx, "spring", 1, must(s.Lotteries.Draw(ctx, "spring", firstSampleDraw))[0].Entry))
}
