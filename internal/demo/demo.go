// Package demo fills a store with a generated tea and kitchen shop, so that
// every page has something to show. The same size always gives the same shop.
package demo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/lottery"
	"github.com/vennkit/venn/tagging/segment"
)

// Customers is the size of the shop that `venn serve --demo` shows.
const Customers = 12_000

const daysOfHistory = 21

// Fill writes a shop of up to 100,000 customers into an empty store.
func Fill(ctx context.Context, app *venn.App, customers int) error {
	s := generate(customers)
	for _, step := range []func(context.Context, *venn.App) error{s.storeActivity, s.storeCustomers, saveSegments, s.runJobs, holdLotteries} {
		if err := step(ctx, app); err != nil {
			return fmt.Errorf("filling the demo: %w", err)
		}
	}
	return nil
}

func (s *shop) storeCustomers(ctx context.Context, app *venn.App) error {
	for _, tag := range slices.Sorted(maps.Keys(s.holders)) {
		if _, err := app.Tags.UpdateUsers(ctx, tag, s.holders[tag], nil); err != nil {
			return err
		}
	}
	return app.Tags.FillProfiles(ctx, s.customers)
}

func (s *shop) storeActivity(ctx context.Context, app *venn.App) error {
	if err := app.Recommend.FillItems(ctx, s.products, false); err != nil {
		return err
	}
	if _, err := app.Recommend.LikeAll(ctx, s.likes); err != nil {
		return err
	}
	_, _, err := app.Social.FollowAll(ctx, s.follows)
	return err
}

func saveSegments(ctx context.Context, app *venn.App) error {
	for _, saved := range []segment.Segment{
		{Name: "gold drinkers", Query: "gold AND (tea OR coffee)"},
		{Name: "mailable", Query: "newsletter AND NOT unsubscribed"},
		{Name: "keen cooks", Query: "atleast(2, baking, cookware, spices)"},
		{Name: "tea club prospects", Query: `tea AND segment(mailable) AND NOT "tea club"`},
		{Name: "holdout", Query: "sample(10%, holdout)"},
	} {
		if _, err := app.Segments.Save(ctx, saved.Name, saved.Query); err != nil {
			return err
		}
	}
	return nil
}

// runJobs gives each job a history, by changing its tag between runs dated in the past.
func (s *shop) runJobs(ctx context.Context, app *venn.App) error {
	for _, job := range []struct {
		name, query, tag, recruits string
		growth                     float64
	}{
		{"tea club members", `"tea club" AND NOT unsubscribed`, "tea club", "tea", 2.5},
		{"gold on the newsletter", "gold AND segment(mailable)", "gold", "newsletter", 1.1},
	} {
		if _, err := app.Jobs.Save(ctx, job.name, segment.JobSettings{Query: job.query, Schedule: "0 6 * * *", Keep: daysOfHistory}); err != nil {
			return err
		}
		churn := len(s.holders[job.tag])/100 + 1
		for daysAgo := daysOfHistory - 1; daysAgo >= 0; daysAgo-- {
			if _, err := app.Tags.UpdateUsers(ctx, job.tag, nil, s.some(job.tag, float64(churn))); err != nil {
				return err
			}
			if _, err := app.Tags.UpdateUsers(ctx, job.tag, s.some(job.recruits, float64(churn)*job.growth), nil); err != nil {
				return err
			}
			if _, err := app.Jobs.RunAt(ctx, job.name, time.Now().AddDate(0, 0, -daysAgo)); err != nil {
				return err
			}
		}
	}
	return nil
}

// some picks about so many of a tag's first holders.
func (s *shop) some(tag string, about float64) []string {
	picked := make([]string, int(2*about*s.random.Float64()))
	for i := range picked {
		picked[i] = s.pick(s.holders[tag])
	}
	return picked
}

// holdLotteries leaves one lottery in each state.
func holdLotteries(ctx context.Context, app *venn.App) error {
	for _, held := range []struct {
		id, query string
		state     lottery.State
		prizes    []lottery.Prize
	}{
		{"winter hamper draw", "segment(mailable)", lottery.Drawn, []lottery.Prize{
			{Name: "Breakfast hamper", Count: 1}, {Name: "£20 voucher", Count: 4, Codes: []string{"DEMO-4F7K", "DEMO-9QXA", "DEMO-M2TR", "DEMO-H8WC", "DEMO-Z5LP"}},
		}},
		{"tea club giveaway", `"tea club"`, lottery.Closed, []lottery.Prize{
			{Name: "A year of tea", Count: 1}, {Name: "Cast-iron teapot", Count: 2}, {Name: "Speckled mug", Count: 5},
		}},
		{"bakers’ raffle", "baking AND gold", lottery.Open, []lottery.Prize{{Name: "Sourdough masterclass", Count: 2}}},
	} {
		_, err := app.Lotteries.Put(ctx, held.id, lottery.Terms{Prizes: held.prizes, Public: true})
		if err == nil {
			_, err = app.EnterQuery(ctx, held.id, held.query, 0)
		}
		if err == nil && held.state != lottery.Open {
			_, err = app.Lotteries.Close(ctx, held.id, "")
		}
		if err == nil && held.state == lottery.Drawn {
			_, err = app.Lotteries.Draw(ctx, held.id, lottery.DrawRequest{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
