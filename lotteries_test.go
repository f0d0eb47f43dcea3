package venn_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/lottery"
)

var oneMug = lottery.Terms{Prizes: []lottery.Prize{{Name: "mug", Count: 1}}}

func ticketsIn(t *testing.T, app *venn.App, id string) map[string]int {
	t.Helper()
	tickets := map[string]int{}
	for _, e := range expect.Must(app.Lotteries.Entrants(t.Context(), id, venn.Page{})).Items {
		tickets[e.User] = e.Tickets
	}
	return tickets
}

func matching(t *testing.T, app *venn.App, query string) string {
	t.Helper()
	audience := expect.Must(app.Segments.Freeze(t.Context(), query))
	defer audience.Close()
	var users []string
	for batch, err := range audience.Batches(t.Context()) {
		users = append(users, expect.Must(batch, err)...)
	}
	slices.Sort(users)
	return strings.Join(users, " ")
}

func TestLotteriesInQueries(t *testing.T) {
	eachApp(t, func(t *testing.T, app *venn.App) {
		ctx := t.Context()
		expect.Must(app.Tags.UpdateUsers(ctx, "gold", []string{"a", "b", "c"}, nil))
		expect.Must(app.Lotteries.Put(ctx, "spring", oneMug))
		expect.Equal(t, expect.Must(app.EnterQuery(ctx, "spring", "gold AND NOT winners(spring)", 0)), 3)
		expect.Must(app.Lotteries.Enter(ctx, "spring", []string{"new"}, 0))
		expect.Equal(t, matching(t, app, "entrants(Spring) AND NOT gold"), "new")
		if _, err := app.Segments.Count(ctx, "NOT winners(sprung)"); err == nil || !strings.Contains(err.Error(), `did you mean "spring"`) {
			t.Errorf("got %v", err)
		}

		expect.Must(app.Lotteries.Close(ctx, "spring", ""))
		first := expect.Must(app.Lotteries.Draw(ctx, "spring", lottery.DrawRequest{}))[0]
		expect.Equal(t, matching(t, app, "winners(spring)"), first.User)
		second := expect.Must(app.Lotteries.Replace(ctx, "spring", 1, first.Entry))
		expect.Equal(t, matching(t, app, "winners(spring)"), second.User)
		quick := expect.Must(app.QuickDraw(ctx, lottery.QuickDraw{Query: "entrants(spring) AND NOT winners(spring)", Count: 9}))
		expect.Equal(t, len(quick.Winners), 3)
	})
}

func TestDeletingAndMergingEntrants(t *testing.T) {
	eachApp(t, func(t *testing.T, app *venn.App) {
		ctx := t.Context()
		for _, id := range []string{"open", "drawn"} {
			expect.Must(app.Lotteries.Put(ctx, id, lottery.Terms{Prizes: []lottery.Prize{{Name: "mug", Count: 4}}}))
			expect.Must(app.Lotteries.EnterEach(ctx, id, []string{"gone", "twin", "kept", "old"}, []int{1, 5, 2, 3}))
		}
		expect.Must(app.Lotteries.Close(ctx, "drawn", ""))
		expect.Must(app.Tags.UpdateUsers(ctx, "gold", []string{"new", "newer"}, nil))
		for _, merge := range [][2]string{{"twin", "kept"}, {"old", "new"}, {"new", "newer"}} {
			expect.Must(0, app.MergeUser(ctx, merge[0], merge[1]))
		}
		expect.Must(0, app.DeleteUser(ctx, "gone"))
		expect.Must(app.Lotteries.Draw(ctx, "drawn", lottery.DrawRequest{}))

		expect.Equal(t, ticketsIn(t, app, "open"), map[string]int{"kept": 5, "newer": 3})
		expect.Equal(t, ticketsIn(t, app, "drawn"), map[string]int{"gone": 1, "twin": 5, "kept": 2, "old": 3})
		expect.Equal(t, matching(t, app, "entrants(drawn)"), "kept newer")
		expect.Equal(t, matching(t, app, "winners(drawn)"), "kept newer")
		expect.Must(expect.Must(app.Lotteries.Receipt(ctx, "drawn")).Verify(lottery.Published{}))
	})
}
