package segment_test

import (
	"context"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/tagging/segment"
	"github.com/vennkit/venn/tagging/segment/query"
)

// A case is query text with the users it should match, one bit for each of 64.
type modelCase struct {
	text  string
	users uint64
}

type model struct {
	*rand.Rand
	users  []string
	leaves []modelCase
}

func (m *model) names(users uint64) (names []string) {
	for i, name := range m.users {
		if users>>i&1 == 1 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (m *model) where(test func(user int) bool) (users uint64) {
	for i := range m.users {
		if test(i) {
			users |= 1 << i
		}
	}
	return users
}

func newModel(sh *shop) *model {
	m := &model{Rand: rand.New(rand.NewPCG(5, 6)), users: numbered("", 64)}
	leaf := func(text string, users uint64) { m.leaves = append(m.leaves, modelCase{text, users}) }
	sh.tag("emptied", m.users...)
	sh.untag("emptied", m.users...)
	leaf("emptied", 0)
	var families [2]uint64
	for i, density := range []float64{.7, .5, .5, .3, .2, .1, .05, .03} {
		tag, users := fmt.Sprintf("f%d:%d", i%2, i), m.where(func(user int) bool { return user > 3 && m.Float64() < density })
		expect.Must(sh.tags.Create(sh.t.Context(), tag))
		sh.tag(tag, m.names(users)...)
		leaf(tag, users)
		leaf(`"`+strings.ToUpper(tag)+`"`, users)
		families[i%2] |= users
	}
	leaf("f0:*", families[0])
	leaf("F1*", families[1])
	leaf("untagged()", ^(families[0] | families[1]))
	leaf("all()", ^uint64(0))
	leaf("sample(40%, Trial)", m.where(func(user int) bool { return xxhash.Sum64String("trial\x00"+m.users[user])%1e6 < 4e5 }))

	followed := m.Uint64()
	sh.Register(query.Following, func(context.Context, string) (segment.Members, error) {
		return segment.Members{IDs: func(yield func([]string, error) bool) {
			_ = yield(m.names(followed), nil) && yield(append(m.names(followed), "nobody"), nil)
		}}, nil
	})
	leaf("following(x)", followed)
	sh.Register(query.Liked, func(_ context.Context, name string) (segment.Members, error) {
		return segment.Members{Key: func(p int) string { return sh.store.Reverse(store.Tags, p, name) }}, nil
	})
	leaf("liked(f0:0)", m.leaves[1].users)
	for _, name := range numbered("s", 3) {
		c := m.generate(2)
		sh.save(name, c.text)
		leaf("segment("+name+")", c.users)
	}
	return m
}

func (m *model) generate(depth int) modelCase {
	if depth == 0 || m.IntN(5) == 0 {
		return m.leaves[m.IntN(len(m.leaves))]
	}
	var texts []string
	var holds [64]int
	for range 1 + m.IntN(7-depth) {
		operand := m.generate(depth - 1)
		if m.IntN(4) == 0 {
			operand = modelCase{"NOT " + operand.text, ^operand.users}
		}
		texts = append(texts, operand.text)
		for user := range holds {
			holds[user] += int(operand.users >> user & 1)
		}
	}
	need := 1 + m.IntN(len(texts))
	text := fmt.Sprintf("atleast(%d, %s)", need, strings.Join(texts, ", "))
	switch m.IntN(5) {
	case 0, 1:
		need, text = 1, "("+strings.Join(texts, " OR ")+")"
	case 2, 3:
		need, text = len(texts), "("+strings.Join(texts, " and ")+")"
	}
	return modelCase{text, m.where(func(user int) bool { return holds[user] >= need })}
}

func TestQueriesAgreeWithAPlainModel(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		sh := openShop(t, s)
		m := newModel(sh)
		for i := range 60 {
			c := m.generate(1 + i%3)
			sh.expect(c.text, strings.Join(m.names(c.users), " "))
		}
		for range 8 {
			checkOverlap(sh, m.generate(2), m.generate(1), m.generate(2))
			checkExplanation(sh, expect.Must(sh.Explain(t.Context(), m.generate(2).text)))
		}
		if left := append(sh.keys("scratch"), sh.keys("audience")...); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}

func TestSlowQueriesGiveTheSameAnswersInSlices(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		sh := openShop(t, s)
		m := newModel(sh)
		sh.tag("f0:2", numbered("crowd", 900)...)
		for range 3 {
			text := "atleast(2, f0:2, " + m.generate(2).text + ", NOT f1:1, " + m.generate(1).text + ")"
			segment.SetPatience(sh.Service, time.Minute)
			want := sh.members(text)
			segment.SetPatience(sh.Service, time.Microsecond)
			sh.expect(text, strings.Join(want, " "))
			if got := expect.Must(sh.Users(t.Context(), text, store.Page{Limit: 50})); !slices.Equal(got.Items, want[:min(50, len(want))]) {
				t.Errorf("%s lists %v", text, got.Items)
			}
		}
		sh.refused(expect.ErrOf(sh.Count(t.Context(), "(f0:2 OR f1:1) AND (f0:0 OR typo)")), fault.ErrInvalid, "typo")
	})
}

func checkOverlap(sh *shop, cases ...modelCase) {
	overlap := expect.Must(sh.Overlap(sh.t.Context(), cases[0].text, cases[1].text, cases[2].text))
	for _, region := range overlap.Regions {
		users := ^uint64(0)
		for j, c := range cases {
			if region.In[j] {
				users &= c.users
			} else {
				users &^= c.users
			}
		}
		if want := bits.OnesCount64(users); region.Count != want || sh.count(region.Query) != want {
			sh.t.Errorf("region %+v, want %d users", region, want)
		}
	}
}

func checkExplanation(sh *shop, node *segment.Explanation) {
	if want := sh.count(node.Query); node.Count != want {
		sh.t.Errorf("%s is explained as %d, but counts %d", node.Query, node.Count, want)
	}
	for _, operand := range node.Operands {
		checkExplanation(sh, operand)
	}
}
