package venn_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/lottery"
	"github.com/vennkit/venn/tagging/segment"
)

const busyUsers = 200

func numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}

func errOf[T any](_ T, err error) error { return err }

// busyWork returns steps that each keep one part of the store changing.
func busyWork(ctx context.Context, app *venn.App) []func(step int, anyone func() string) error {
	return []func(int, func() string) error{
		func(_ int, anyone func() string) error {
			return errors.Join(errOf(app.Tags.Update(ctx, anyone(), []string{"tea"}, nil)), errOf(app.Tags.Update(ctx, anyone(), nil, []string{"tea"})),
				errOf(app.Recommend.Like(ctx, anyone(), "item-"+anyone())), errOf(app.Social.Follow(ctx, anyone(), anyone())))
		},
		func(step int, anyone func() string) error {
			a, b := anyone(), anyone()
			if step%2 == 0 {
				return app.Social.Block(ctx, a, b)
			}
			return errors.Join(app.Social.Block(ctx, a, b), app.Social.Unblock(ctx, a, b), app.Recommend.DeleteItem(ctx, "item-"+a))
		},
		func(step int, anyone func() string) error {
			guest := "guest" + strconv.Itoa(step)
			return errors.Join(errOf(app.Social.Follow(ctx, anyone(), guest)), app.DeleteUser(ctx, guest))
		},
		func(step int, _ func() string) error {
			next := "heir" + strconv.Itoa(step+1)
			return errors.Join(errOf(app.Tags.Update(ctx, next, []string{"new"}, nil)), app.MergeUser(ctx, "heir"+strconv.Itoa(step), next))
		},
		func(step int, _ func() string) error {
			return errOf(app.Segments.RenameTag(ctx, "club"+strconv.Itoa(step), "club"+strconv.Itoa(step+1)))
		},
		func(int, func() string) error { return errOf(app.Jobs.Run(ctx, "drinkers")) },
		func(step int, _ func() string) error {
			id := "draw" + strconv.Itoa(step/12)
			switch step % 12 {
			case 0:
				return errOf(app.Lotteries.Create(ctx, id, lottery.Terms{Prizes: []lottery.Prize{{Name: "mug", Count: 10, Codes: numbered("code", 10)}}}))
			case 1:
				return errOf(app.Lotteries.Enter(ctx, id, numbered("u", 30), 2))
			case 2:
				return errOf(app.Lotteries.Close(ctx, id, ""))
			}
			return errOf(app.Lotteries.Draw(ctx, id, lottery.DrawRequest{Count: 1}))
		},
	}
}

func TestBackupUnderLoadRestoresWhole(t *testing.T) {
	for _, move := range []struct {
		from, to             string
		partitions, restored int
	}{{"engine", "cluster", 1, 8}, {"cluster", "engine", 8, 1}} {
		t.Run(move.from+" to "+move.to, func(t *testing.T) {
			source := openApp(t, storetest.On(t, move.from, move.partitions))
			for _, file := range backUpUnderLoad(t, source) {
				target := storetest.On(t, move.to, move.restored)
				must(venn.Restore(t.Context(), optionsFor(target), file))
				restored := openApp(t, target)
				equal(t, len(must(restored.Check(t.Context(), false)).Problems), 0)
				equal(t, must(restored.Segments.Count(t.Context(), "segment(members)")), busyUsers)
				equal(t, must(restored.Segments.Count(t.Context(), "heirloom")), 1)
				wantWholeRuns(t, restored)
				wantWholeLotteries(t, source, restored)
			}
		})
	}
}

func backUpUnderLoad(t *testing.T, app *venn.App) (files []*bytes.Buffer) {
	ctx, users := t.Context(), numbered("u", busyUsers)
	must(app.Tags.UpdateUsers(ctx, "club0", users, nil))
	must(app.Tags.UpdateUsers(ctx, "tea", users[:busyUsers/2], nil))
	must(app.Tags.Update(ctx, "heir0", []string{"heirloom"}, nil))
	must(app.Segments.Save(ctx, "members", "club0"))
	must(app.Jobs.Save(ctx, "drinkers", segment.JobSettings{Query: "tea", Keep: 2}))
	must(app.Jobs.Run(ctx, "drinkers"))

	var (
		workers sync.WaitGroup
		done    atomic.Bool
	)
	defer workers.Wait()
	defer done.Store(true)
	for i, work := range busyWork(ctx, app) {
		random := rand.New(rand.NewPCG(1, uint64(i)))
		workers.Go(func() {
			for step := 0; !done.Load(); step++ {
				if err := work(step, func() string { return users[random.IntN(len(users))] }); err != nil && !fault.IsRefusal(err) {
					t.Errorf("worker %d: %v", i, err)
				}
				time.Sleep(10 * time.Millisecond) // leases are not handed over in turn
			}
		})
	}
	for range 3 {
		time.Sleep(150 * time.Millisecond)
		files = append(files, new(bytes.Buffer))
		must(app.Backup(ctx, files[len(files)-1]))
	}
	return files
}

func wantWholeRuns(t *testing.T, app *venn.App) {
	t.Helper()
	runs := must(app.Jobs.Runs(t.Context(), "drinkers", venn.Page{})).Items
	if len(runs) == 0 {
		t.Error("the job has no runs")
	}
	for _, run := range runs {
		for part, want := range map[segment.Part]int{segment.Everyone: run.Size, segment.Joined: run.Joined, segment.Left: run.Left} {
			got := 0
			for users, err := range must(app.Jobs.Recorded(t.Context(), "drinkers", strconv.Itoa(run.ID), part)).Batches(t.Context()) {
				got += len(must(users, err))
			}
			equal(t, got, want)
		}
	}
}

// wantWholeLotteries finishes each closed lottery, which must agree with the original and use each code once.
func wantWholeLotteries(t *testing.T, source, restored *venn.App) {
	t.Helper()
	ctx := t.Context()
	for _, id := range must(restored.Lotteries.IDs(ctx)) {
		got, err := restored.Lotteries.Get(ctx, id)
		if errors.Is(err, venn.ErrNotFound) || must(got, err).State == lottery.Open {
			continue
		}
		must(source.Lotteries.Draw(ctx, id, lottery.DrawRequest{}))
		original := must(source.Lotteries.AllWinners(ctx, id))
		if got.State == lottery.Drawn {
			announced := must(restored.Lotteries.AllWinners(ctx, id))
			equal(t, fmt.Sprint(announced), fmt.Sprint(original[:len(announced)]))
		}
		must(restored.Lotteries.Draw(ctx, id, lottery.DrawRequest{}))
		var codes []string
		for i, winner := range must(restored.Lotteries.AllWinners(ctx, id)) {
			equal(t, winner.User, original[i].User)
			codes = append(codes, winner.Code)
		}
		slices.Sort(codes)
		equal(t, codes, numbered("code", 10))
		must(must(restored.Lotteries.Receipt(ctx, id)).Verify(lottery.Published{Commitment: must(source.Lotteries.Get(ctx, id)).Commitment}))
	}
}
