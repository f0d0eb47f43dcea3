package venn_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/lottery"
)

// samplesDir has the sample shop as each released version of each format stored it.
// Samples are never edited: a new version of a format gets another beside them.
const samplesDir = "testdata/formats"

func eachSample(t *testing.T, pattern string, test func(t *testing.T, path string)) {
	paths := expect.Must(filepath.Glob(filepath.Join(samplesDir, pattern)))
	if len(paths) == 0 {
		t.Fatalf("there is no sample %s", pattern)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path) })
	}
}

func wantTooNew(t *testing.T, err error) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), "version 99") || !strings.Contains(err.Error(), "newer") {
		t.Errorf("got %v, want a refusal of version 99 as too new", err)
	}
}

func TestSampleEngineFiles(t *testing.T) {
	eachSample(t, "engine-*", func(t *testing.T, path string) {
		copied := func() string {
			dir := t.TempDir()
			expect.Must(0, os.CopyFS(dir, os.DirFS(path)))
			return dir
		}
		app := expect.Must(venn.Open(t.Context(), venn.Options{Dir: copied()}))
		defer app.Close()
		wantSampleShop(shop{app, t})

		for _, file := range expect.Must(os.ReadDir(path)) {
			dir, data := copied(), expect.Must(os.ReadFile(filepath.Join(path, file.Name())))
			data[len("VENN-LOG")] = 99
			expect.Must(0, os.WriteFile(filepath.Join(dir, file.Name()), data, 0o600))
			wantTooNew(t, expect.ErrOf(venn.Open(t.Context(), venn.Options{Dir: dir})))
		}
	})
}

func TestSampleKeyLayout(t *testing.T) {
	eachSample(t, "keys-*.jsonl", func(t *testing.T, path string) {
		for _, backend := range []string{"engine", "cluster"} {
			t.Run(backend, func(t *testing.T) {
				target := storetest.On(t, backend, 0)
				client := redis.NewUniversalClient(&redis.UniversalOptions{
					Addrs: []string{strings.TrimPrefix(target.URL, "redis://")}, IsClusterMode: backend == "cluster",
				})
				defer client.Close()
				for line := range bytes.Lines(expect.Must(os.ReadFile(path))) {
					var command []any
					expect.Must(0, json.Unmarshal(line, &command))
					command[1] = target.Prefix + strings.TrimPrefix(command[1].(string), "venn")
					expect.Must(client.Do(t.Context(), command...).Result())
				}
				wantSampleShop(shop{openApp(t, target), t})

				expect.Must(client.HSet(t.Context(), target.Prefix+":{meta}:format", "version", 99).Result())
				wantTooNew(t, expect.ErrOf(venn.Open(t.Context(), optionsFor(target))))
			})
		}
	})
}

func TestSampleBackup(t *testing.T) {
	eachSample(t, "backup-*.venn", func(t *testing.T, path string) {
		file := expect.Must(os.ReadFile(path))
		storetest.EachTarget(t, func(t *testing.T, target storetest.Target) {
			_, frames, _ := bytes.Cut(file, []byte("\n"))
			wantTooNew(t, expect.ErrOf(venn.Restore(t.Context(), optionsFor(target), strings.NewReader("venn-backup 99\n"+string(frames)))))
			expect.Must(venn.Restore(t.Context(), optionsFor(target), bytes.NewReader(file)))
			wantSampleShop(shop{openApp(t, target), t})
		})
	})
}

func TestSampleReceipt(t *testing.T) {
	eachSample(t, "receipt-*.json", func(t *testing.T, path string) {
		receipt := expect.Must(lottery.ReadReceipt(bytes.NewReader(expect.Must(os.ReadFile(path)))))
		expect.Equal(t, expect.Must(receipt.Verify(lottery.Published{Randomness: sampleRandomness})).Undrawn, 1)

		receipt.Version = 99
		wantTooNew(t, expect.ErrOf(lottery.ReadReceipt(bytes.NewReader(expect.Must(json.Marshal(receipt))))))
	})
}

// wantSampleShop reads back all that fillSampleShop stored, and carries on from it.
func wantSampleShop(s shop) {
	t, ctx := s.t, s.t.Context()
	t.Helper()
	expect.Equal(t, len(expect.Must(s.Check(ctx, false)).Problems), 0)
	for query, users := range map[string][]string{
		"all()":            {"007", "ann", "bo", "cy"},
		"untagged()":       {"007"},
		"segment(regular)": {"ann", "bo"},
		`"crème {x}"`:      {"ann"},
		"unheld":           nil,
		"liked(pot)":       {"ann", "bo"},
		"followers(bo)":    {"ann", "cy"},
		"following(ann)":   {"bo"},
		"entrants(summer)": {"007"},
		"entrants(spring)": {"007", "ann", "bo", "cy"},
	} {
		s.matches(query, users...)
	}
	expect.Equal(t, expect.Must(s.Tags.Profile(ctx, "ann")).Name, "Ann Ång")
	expect.Equal(t, expect.Must(s.Tags.UsersByAddress(ctx, []string{"bo@example.com"})), []string{"bo"})
	expect.Equal(t, expect.Must(s.Social.Blocks(ctx, "ann", venn.Page{})).Items, []string{"cy"})
	expect.Equal(t, expect.Must(s.Recommend.Dismissed(ctx, "cy", venn.Page{})).Items, []string{"pot"})
	pot := expect.Must(s.Recommend.Item(ctx, "pot"))
	expect.Equal(t, []any{pot.Title, pot.URL, pot.Tags, pot.Likes, pot.Hidden, pot.Expires.Year()}, []any{"Teapot", "https://example.com/pot", []string{"china"}, 2, true, 2999})

	// An address stays unsubscribed after its user is gone, and earlier orders still count.
	s.users("user,email\nback,gone@example.com\n")
	s.mails("ann@example.com", "bo@example.com")
	s.load("orders", venn.ImportOptions{}, "customer,order,item,quantity,price,date\nbo,9,pot,1,1.00,2024-03-01\n")
	s.matches("monetary:*", "ann", "bo")
	// A cancellation leaves a like that is not recorded as given by the purchase.
	s.load("orders", venn.ImportOptions{}, "customer,order,item,amount,date,status,currency\nann,1,pot,50,2024-01-05,cancelled,EUR\n")
	s.matches("liked(pot) AND rfm:no-purchases", "ann")

	expect.Equal(t, expect.Must(s.Jobs.Get(ctx, "weekly")).Schedule, "0 9 * * 1")
	expect.Must(s.Tags.Update(ctx, "bo", nil, []string{"tea"}))
	run := expect.Must(s.Jobs.Run(ctx, "weekly"))
	expect.Equal(t, []int{run.ID, run.Size, run.Joined, run.Left}, []int{2, 1, 0, 1})

	expect.Equal(t, expect.Must(s.Lotteries.Entrant(ctx, "summer", "007")).Tickets, 3)
	expect.Equal(t, expect.Must(s.Lotteries.Draw(ctx, "spring", firstSampleDraw))[0].Slot, 1)
	expect.Equal(t, expect.Must(s.Lotteries.Draw(ctx, "spring", lottery.DrawRequest{}))[0].Slot, 2)
	winners := expect.Must(s.Lotteries.AllWinners(ctx, "spring"))
	if a, b := winners[0].Code, winners[1].Code; a == "" || b == "" || a == b {
		t.Errorf("the winners have the codes %q and %q", a, b)
	}
	expect.Equal(t, expect.Must(s.Lotteries.Entrant(ctx, "spring", winners[0].User)).Entry, winners[0].Entry)
	receipt := expect.Must(s.Lotteries.Receipt(ctx, "spring"))
	expect.Equal(t, len(receipt.Forfeits), 1)
	expect.Must(receipt.Verify(lottery.Published{Randomness: sampleRandomness}))
}
