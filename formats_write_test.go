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
	"github.com/vennkit/venn/internal/expect"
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
		expect.Must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, contents, 0o600)))
	}
	server := expect.Must(engine.Open(engine.Options{Dir: data}))
	defer server.Close()
	listener := expect.Must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = server.Serve(listener, engine.Access{}) }()
	client := redis.NewClient(&redis.Options{Addr: listener.Addr().String()})
	defer client.Close()
	s := shop{openApp(t, storetest.Target{URL: "redis://" + listener.Addr().String(), Partitions: 4}), t}

	// The snapshot gets the first half and the log the rest.
	fillSampleShop(s, func() {
		expect.Must(client.BgRewriteAOF(ctx).Result())
		storetest.Eventually(t, func() error {
			if client.InfoMap(ctx, "persistence").Item("Persistence", "aof_rewrite_in_progress") != "0" {
				return errors.New("the snapshot is never finished")
			}
			return nil
		})
	})
	var backup, receipt bytes.Buffer
	expect.Must(s.Backup(ctx, &backup))
	expect.Must(0, expect.Must(s.Lotteries.Receipt(ctx, "spring")).Write(&receipt))
	write("backup-VERSION.venn", backup.Bytes())
	write("receipt-VERSION.json", receipt.Bytes())
	write("keys-VERSION.jsonl", keysAsCommands(t, client))
	expect.Must(0, server.Close())
	for _, path := range expect.Must(filepath.Glob(filepath.Join(data, "engine-*"))) {
		write(filepath.Join("engine-VERSION", filepath.Base(path)), expect.Must(os.ReadFile(path)))
	}

	reopened := expect.Must(venn.Open(ctx, venn.Options{Dir: data}))
	defer reopened.Close()
	wantSampleShop(shop{reopened, t})
}

// keysAsCommands gives, for each lasting key, the command that stores it as a line of JSON.
func keysAsCommands(t *testing.T, client *redis.Client) []byte {
	ctx := t.Context()
	var lines bytes.Buffer
	for _, key := range slices.Sorted(slices.Values(expect.Must(client.Keys(ctx, "*").Result()))) {
		var command []any
		switch kind := expect.Must(client.Type(ctx, key).Result()); {
		case strings.Contains(key, "}:tmp:"):
			continue
		case kind == "set":
			command = []any{"SADD", key}
			for _, member := range slices.Sorted(slices.Values(expect.Must(client.SMembers(ctx, key).Result()))) {
				command = append(command, member)
			}
		case kind == "hash":
			command = []any{"HSET", key}
			fields := expect.Must(client.HGetAll(ctx, key).Result())
			for _, field := range slices.Sorted(maps.Keys(fields)) {
				command = append(command, field, fields[field])
			}
		default:
			command = []any{"ZADD", key}
			for _, z := range expect.Must(client.ZRangeWithScores(ctx, key, 0, -1).Result()) {
				command = append(command, z.Score, z.Member)
			}
		}
		expect.Must(0, json.NewEncoder(&lines).Encode(command))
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
	expect.Must(s.Recommend.Like(ctx, "ann", "pot"))
	expires := time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC)
	expect.Must(s.Recommend.PutItem(ctx, recommend.Item{ID: "pot", Title: "Teapot", URL: "https://example.com/pot", Tags: []string{"china"}, Hidden: true, Expires: &expires}))
	expect.Must(s.Recommend.Like(ctx, "bo", "pot"))
	expect.Must(s.Recommend.Dismiss(ctx, "cy", "pot"))
	expect.Must(s.Social.Follow(ctx, "ann", "bo"))
	expect.Must(s.Segments.Save(ctx, "regular", "tea AND NOT coffee"))
	expect.Must(s.Lotteries.Create(ctx, "spring", lottery.Terms{Prizes: []lottery.Prize{{Name: "mug", Count: 2, Codes: []string{"A", "B", "C"}}}}))
	halfway()
	expect.Must(0, s.DeleteUser(ctx, "gone"))
	expect.Must(s.Tags.Create(ctx, "unheld"))
	expect.Must(s.Social.Follow(ctx, "cy", "bo"))
	expect.Must(0, s.Social.Block(ctx, "ann", "cy"))
	expect.Must(s.Jobs.Save(ctx, "weekly", segment.JobSettings{Query: "segment(regular)", Schedule: "0 9 * * 1"}))
	expect.Must(s.Jobs.Run(ctx, "weekly"))
	expect.Must(s.Lotteries.Create(ctx, "summer", lottery.Terms{Prizes: []lottery.Prize{{Name: "hat", Count: 1}}}))
	expect.Must(s.Lotteries.Enter(ctx, "summer", []string{"007"}, 3))
	expect.Must(s.EnterQuery(ctx, "spring", "all()", 2))
	expect.Must(s.Lotteries.Close(ctx, "spring", "The town lotto"))
	expect.Must(s.Lotteries.Replace(ctx, "spring", 1, expect.Must(s.Lotteries.Draw(ctx, "spring", firstSampleDraw))[0].Entry))
}
