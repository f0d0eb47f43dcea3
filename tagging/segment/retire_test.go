package segment_test

import (
	"testing"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/segment"
)

func TestRenameRewritesSavedQueries(t *testing.T) {
	eachShop(t, func(t *testing.T, sh *shop) {
		ctx := t.Context()
		sh.save("s", "Gold  and not tea")
		expect.Must(sh.jobs.Save(ctx, "j", segment.JobSettings{Query: "NOT gold", Tag: "plain"}))
		if got := expect.Must(sh.RenameTag(ctx, "GOLD", "Top Tier")); got != (tagging.TagCount{Tag: "top tier", Users: 2}) {
			t.Errorf("got %+v", got)
		}
		expect.Must(sh.RenameTag(ctx, "plain", "basic"))
		saved, job := expect.Must(sh.Get(ctx, "s")), expect.Must(sh.jobs.Get(ctx, "j"))
		if saved.Query != `"top tier"  and not tea` || job.Query != `NOT "top tier"` || job.Tag != "basic" {
			t.Errorf("got %+v and %+v", saved, job)
		}
		sh.refused(expect.ErrOf(sh.Count(ctx, "gold")), fault.ErrInvalid, "no tag")
		sh.refused(expect.ErrOf(sh.RenameTag(ctx, "tea", "basic")), fault.ErrConflict, "undo the merge")

		expect.Must(sh.RenameTag(ctx, "top tier", "tea"))
		expect.Must(sh.RenameTag(ctx, "tea", "TEA"))
		sh.expect("tea", "a b c")
		storetest.Consistent(t, sh.store)
	})
}

func TestSavedQueriesAreRightThroughoutARename(t *testing.T) {
	target := storetest.On(t, "miniredis", 3)
	renamer, reader := smallShop(t, target.Open(t)), openShop(t, target.Open(t))
	reader.save("s", "NOT gold")
	renamer.beforeEachCall(func(string) error {
		reader.expect("segment(s)", "b d")
		return nil
	})
	expect.Must(renamer.RenameTag(t.Context(), "gold", "vip"))
}

func TestAQueryOvertakenByARenameStartsAgain(t *testing.T) {
	target := storetest.On(t, "miniredis", 1)
	renamer, reader := smallShop(t, target.Open(t)), openShop(t, target.Open(t))
	renamer.save("s", "NOT gold")
	renamed := false
	reader.beforeEachCall(func(command string) error {
		if command == "evalsha" && !renamed {
			renamed = true
			expect.Must(renamer.RenameTag(t.Context(), "gold", "vip"))
			renamer.tag("gold", "d")
		}
		return nil
	})
	reader.expect("segment(s)", "b d")
}

func TestARenameFinishesAfterACrashAtAnyPoint(t *testing.T) {
	for calls, crashed := 0, true; crashed; calls++ {
		target := storetest.On(t, "miniredis", 2)
		survivor, victim := smallShop(t, target.Open(t)), openShop(t, target.Open(t))
		survivor.save("s", "gold")
		crashed = victim.crashAfter(calls, func() error { return expect.ErrOf(victim.RenameTag(t.Context(), "gold", "vip")) }, survivor)
		survivor.expect("segment(s)", "a c")
		survivor.ok(survivor.store.Resume(t.Context()))

		tags := expect.Must(survivor.store.Known(t.Context(), store.Tags, ""))
		saved := expect.Must(survivor.Get(t.Context(), "s")).Query
		if len(tags) != 2 || saved != tags[0] && saved != tags[1] || !crashed && saved != "vip" {
			t.Fatalf("after %d calls the tags are %v and the segment is %s", calls, tags, saved)
		}
		survivor.expect("segment(s)", "a c")
		survivor.tag("gold", "d")
		survivor.save("t", "gold")
	}
}

func TestRetag(t *testing.T) {
	eachShop(t, func(t *testing.T, sh *shop) {
		got := expect.Must(sh.Retag(t.Context(), "NOT tea", []string{"tea", "new"}, []string{"gold"}))
		if want := (segment.Retagged{Matched: 2, Changed: tagging.Changed{Added: 4, Removed: 1}}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		sh.expect("new AND tea AND NOT gold", "a d")
		expect.Must(sh.Retag(t.Context(), "untagged()", []string{"nobody"}, nil))
		sh.expect("nobody", "")
		sh.refused(expect.ErrOf(sh.Retag(t.Context(), "all()", nil, []string{"glod"})), fault.ErrNotFound, `"gold"`)
		storetest.Consistent(t, sh.store)
	})
}

func TestNothingHereLiftsUnsubscribed(t *testing.T) {
	sh, ctx := oneShop(t), t.Context()
	sh.tag("unsubscribed", "a")
	for _, err := range []error{
		sh.DeleteTag(ctx, "Unsubscribed"),
		expect.ErrOf(sh.RenameTag(ctx, "unsubscribed", "tea")),
		expect.ErrOf(sh.Retag(ctx, "gold", nil, []string{"unsubscribed"})),
		expect.ErrOf(sh.jobs.Save(ctx, "j", segment.JobSettings{Query: "tea", Tag: "UNSUBSCRIBED"})),
	} {
		sh.refused(err, fault.ErrConflict, "lifted only")
	}
	expect.Must(sh.RenameTag(ctx, "tea", "unsubscribed"))
	sh.expect("unsubscribed", "a b c")
}
