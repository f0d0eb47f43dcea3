package venn_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/lottery"
	"github.com/vennkit/venn/tagging"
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

// busyWork returns steps that each keep one part of the store changing.
func busyWork(ctx context.Context, app *venn.App) []func(step int, anyone func() string) error {
	return []func(int, func() string) error{
		func(_ int, anyone func() string) error {
			return errors.Join(expect.ErrOf(app.Tags.Update(ctx, anyone(), []string{"tea"}, nil)), expect.ErrOf(app.Tags.Update(ctx, anyone(), nil, []string{"tea"})),
				expect.ErrOf(app.Recommend.Like(ctx, anyone(), "item-"+anyone())), expect.ErrOf(app.Social.Follow(ctx, anyone(), anyone())))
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
			return errors.Join(expect.ErrOf(app.Social.Follow(ctx, anyone(), guest)), app.DeleteUser(ctx, guest))
		},
		func(step int, _ func() string) error {
			next := "heir" + strconv.Itoa(step+1)
			return errors.Join(expect.ErrOf(app.Tags.Update(ctx, next, []string{"new"}, nil)), app.MergeUser(ctx, "heir"+strconv.Itoa(step), next))
		},
		func(step int, _ func() string) error {
			return expect.ErrOf(app.Segments.RenameTag(ctx, "club"+strconv.Itoa(step), "club"+strconv.Itoa(step+1)))
		},
		func(int, func() string) error { return expect.ErrOf(app.Jobs.Run(ctx, "drinkers")) },
		func(step int, _ func() string) error {
			id := "draw" + strconv.Itoa(step/12)
			switch step % 12 {
			case 0:
				return expect.ErrOf(app.Lotteries.Create(ctx, id, lottery.Terms{Prizes: []lottery.Prize{{Name: "mug", Count: 10, Codes: numbered("code", 10)}}}))
			case 1:
				return expect.ErrOf(app.Lotteries.Enter(ctx, id, numbered("u", 30), 2))
			case 2:
				return expect.ErrOf(app.Lotteries.Close(ctx, id, ""))
			}
			return expect.ErrOf(app.Lotteries.Draw(ctx, id, lottery.DrawRequest{Count: 1}))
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
				expect.Must(venn.Restore(t.Context(), optionsFor(target), file))
				restored := openApp(t, target)
				expect.Equal(t, len(expect.Must(restored.Check(t.Context(), false)).Problems), 0)
				expect.Equal(t, expect.Must(restored.Segments.Count(t.Context(), "segment(members)")), busyUsers)
				expect.Equal(t, expect.Must(restored.Segments.Count(t.Context(), "heirloom")), 1)
				wantWholeRuns(t, restored)
				wantWholeLotteries(t, source, restored)
			}
		})
	}
}

func backUpUnderLoad(t *testing.T, app *venn.App) (files []*bytes.Buffer) {
	ctx, users := t.Context(), numbered("u", busyUsers)
	expect.Must(app.Tags.UpdateUsers(ctx, "club0", users, nil))
	expect.Must(app.Tags.UpdateUsers(ctx, "tea", users[:busyUsers/2], nil))
	expect.Must(app.Tags.Update(ctx, "heir0", []string{"heirloom"}, nil))
	expect.Must(app.Segments.Save(ctx, "members", "club0"))
	expect.Must(app.Jobs.Save(ctx, "drinkers", segment.JobSettings{Query: "tea", Keep: 2}))
	expect.Must(app.Jobs.Run(ctx, "drinkers"))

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
		expect.Must(app.Backup(ctx, files[len(files)-1]))
	}
	return files
}

func wantWholeRuns(t *testing.T, app *venn.App) {
	t.Helper()
	runs := expect.Must(app.Jobs.Runs(t.Context(), "drinkers", venn.Page{})).Items
	if len(runs) == 0 {
		t.Error("the job has no runs")
	}
	for _, run := range runs {
		for part, want := range map[segment.Part]int{segment.Everyone: run.Size, segment.Joined: run.Joined, segment.Left: run.Left} {
			got := 0
			for users, err := range expect.Must(app.Jobs.Recorded(t.Context(), "drinkers", strconv.Itoa(run.ID), part)).Batches(t.Context()) {
				got += len(expect.Must(users, err))
			}
			expect.Equal(t, got, want)
		}
	}
}

// wantWholeLotteries finishes each closed lottery, which must agree with the original and use each code once.
func wantWholeLotteries(t *testing.T, source, restored *venn.App) {
	t.Helper()
	ctx := t.Context()
	for _, id := range expect.Must(restored.Lotteries.IDs(ctx)) {
		got, err := restored.Lotteries.Get(ctx, id)
		if errors.Is(err, venn.ErrNotFound) || expect.Must(got, err).State == lottery.Open {
			continue
		}
		expect.Must(source.Lotteries.Draw(ctx, id, lottery.DrawRequest{}))
		original := expect.Must(source.Lotteries.AllWinners(ctx, id))
		if got.State == lottery.Drawn {
			announced := expect.Must(restored.Lotteries.AllWinners(ctx, id))
			expect.Equal(t, fmt.Sprint(announced), fmt.Sprint(original[:len(announced)]))
		}
		expect.Must(restored.Lotteries.Draw(ctx, id, lottery.DrawRequest{}))
		var codes []string
		for i, winner := range expect.Must(restored.Lotteries.AllWinners(ctx, id)) {
			expect.Equal(t, winner.User, original[i].User)
			codes = append(codes, winner.Code)
		}
		slices.Sort(codes)
		expect.Equal(t, codes, numbered("code", 10))
		expect.Must(expect.Must(restored.Lotteries.Receipt(ctx, id)).Verify(lottery.Published{Commitment: expect.Must(source.Lotteries.Get(ctx, id)).Commitment}))
	}
}

// interruptedFile is a backup's file that calls midway once, at the first block after the header.
type interruptedFile struct {
	bytes.Buffer
	midway func()
}

func (f *interruptedFile) Write(data []byte) (int, error) {
	if f.Len() > 0 && f.midway != nil {
		f.midway()
		f.midway = nil
	}
	return f.Buffer.Write(data)
}

func TestAnAddressStaysUnsubscribedWhenItsUserIsDeletedDuringABackup(t *testing.T) {
	ctx, app := t.Context(), openApp(t, storetest.On(t, "engine", 1))
	// Names are copied before tags, and these fill a block.
	users := numbered("u", 5000)
	profiles := make([]tagging.Profile, len(users))
	for i, user := range users {
		profiles[i] = tagging.Profile{ID: user, Name: strings.Repeat("n", tagging.MaxNameBytes)}
	}
	expect.Must(app.Tags.UpdateUsers(ctx, "tea", users, nil))
	expect.OK(app.Tags.FillProfiles(ctx, profiles))
	expect.Must(app.Tags.Update(ctx, "kim@example.com", []string{tagging.Unsubscribed}, nil))

	file := &interruptedFile{midway: func() { expect.OK(app.DeleteUser(ctx, "kim@example.com")) }}
	expect.Must(app.Backup(ctx, file))
	target := storetest.On(t, "engine", 1)
	expect.Must(venn.Restore(ctx, optionsFor(target), file))
	expect.Equal(t, expect.Must(openApp(t, target).Tags.UnsubscribedAddresses(ctx)), map[string]bool{"kim@example.com": true})
}
