package segment_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/tagging/segment"
)

func TestSegmentsNestButDoNotLoop(t *testing.T) {
	eachShop(t, func(t *testing.T, sh *shop) {
		sh.save("q", "gold")
		sh.save("P", "NOT segment(q)")
		sh.refused(expect.ErrOf(sh.Save(t.Context(), "q", "NOT segment(p)")), fault.ErrInvalid, "q -> p -> q")
		sh.refused(expect.ErrOf(sh.Save(t.Context(), "new", "segment(new)")), fault.ErrInvalid, "new -> new")
		sh.save("r", "segment(q) AND tea")
		sh.expect("segment(p) OR segment(r)", "b c d")
		sh.save("q", "tea")
		sh.expect("segment(p)", "a d")
	})
}

func TestSharedSegmentsAreExpandedOnce(t *testing.T) {
	sh := oneShop(t)
	sh.save("0", "gold")
	for i := range 60 {
		sh.save(fmt.Sprint(i+1), fmt.Sprintf("segment(%d) AND tea OR segment(%d) AND NOT tea", i, i))
	}
	sh.expect("segment(60)", "a c")
}

func TestRacingEditsCannotBreakASegment(t *testing.T) {
	storetest.EachTarget(t, func(t *testing.T, target storetest.Target) {
		one, two := smallShop(t, target.Open(t)), openShop(t, target.Open(t))
		race := func(first, second func() error) {
			var errs [2]error
			var both sync.WaitGroup
			both.Go(func() { errs[0] = first() })
			both.Go(func() { errs[1] = second() })
			if both.Wait(); (errs[0] == nil) == (errs[1] == nil) {
				t.Fatalf("exactly one should succeed: %v", errs)
			}
		}
		saving := func(sh *shop, name, query string) func() error {
			return func() error { return expect.ErrOf(sh.Save(t.Context(), name, query)) }
		}
		for _, tag := range numbered("doomed", 10) {
			one.save("p", "gold")
			one.save("q", "tea")
			race(saving(one, "p", "segment(q)"), saving(two, "q", "segment(p)"))
			one.tag(tag, "a")
			race(saving(one, "r", tag), func() error { return two.DeleteTag(t.Context(), tag) })
			one.save(tag, "gold")
			race(saving(one, "s", "segment("+tag+")"), func() error { return two.Delete(t.Context(), tag) })
		}
	})
}

func TestWhatIsInUseCannotBeDeleted(t *testing.T) {
	eachShop(t, func(t *testing.T, sh *shop) {
		ctx := t.Context()
		sh.tag("country:uk", "a")
		sh.tag("country:fr", "b")
		sh.save("rich", "GOLD AND country:*")
		expect.Must(sh.jobs.Save(ctx, "nightly", segment.JobSettings{Query: "segment(rich) AND gold", Tag: "vip"}))

		sh.refused(sh.DeleteTag(ctx, "gold"), fault.ErrConflict, `job "nightly", segment "rich"`)
		sh.refused(sh.DeleteTag(ctx, "vip"), fault.ErrConflict, `job "nightly"`)
		sh.refused(sh.Delete(ctx, "rich"), fault.ErrConflict, `job "nightly"`)
		sh.ok(sh.DeleteTag(ctx, "country:fr"))
		sh.refused(sh.DeleteTag(ctx, "country:uk"), fault.ErrConflict, `segment "rich"`)
		sh.refused(expect.ErrOf(sh.RenameTag(ctx, "country:uk", "uk")), fault.ErrConflict, `segment "rich"`)
		expect.Must(sh.RenameTag(ctx, "country:uk", "country:gb"))
		sh.expect("segment(rich)", "a")

		sh.ok(sh.jobs.Delete(ctx, "nightly"))
		sh.ok(sh.Delete(ctx, "rich"))
		sh.ok(sh.DeleteTag(ctx, "gold"))
		sh.refused(sh.DeleteTag(ctx, "gold"), fault.ErrNotFound, "no tag")
		sh.refused(sh.Delete(ctx, "rich"), fault.ErrNotFound, "no segment")
		sh.expect("all()", "a b c d")
		storetest.Consistent(t, sh.store)
	})
}
