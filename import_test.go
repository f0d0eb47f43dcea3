package venn_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/tagging/recommend"
)

type options = venn.ImportOptions

func TestImportAddsUnlessToldToReplace(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		s.users("user,tags\nk,gold\nother,gold\n")
		report := s.users("user,tag\nk,Tea\nk,gold\nnew,\n")
		s.has(`k,,,"gold, tea"`, "new,,,", "other,,,gold")
		expect.Equal(t, []int{report.Rows, report.Users, report.NewUsers, report.Assignments}, []int{3, 2, 1, 1})

		s.load("users", options{Replace: true}, "user,tag\nk,tea\nnew,a\n", "user,tag\nk,mugs\n")
		s.has(`k,,,"mugs, tea"`, "new,,,a", "other,,,gold")
		s.refuses("users", options{Replace: true}, "would take every tag away", "user,colours\nk,red\n")
	})
}

func TestImportReadsEveryShapeOfUsersFile(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		opts    options
	}{
		"list":           {content: "\ufeffTags,User ID\r\n\"gold,, Tea Club\",17850.0\r\n"},
		"long":           {content: "userId,movieId,tag\n17850,1,gold\n17850,2,tea club\n"},
		"numbered":       {content: "id;Tag 1;Tag 2;Tag 3\n'17850;gold;;tea club\n"},
		"yes and no":     {content: "user\tGold\tTea club\tMugs\n17850\t1\tyes\t0\n"},
		"among others":   {content: "user,Gold,Notes,Tea club,Fax\n17850,1,called,yes,\n"},
		"pasted":         {content: "```csv\nuser,tags\n-,-\n17850,\"gold, tea club\"\n```\n"},
		"chosen flags":   {"user,gold,tea club,age\n17850,x,x,40\n", options{FlagColumns: []string{"Gold", "tea club"}}},
		"bars":           {content: "user,tags\n17850,gold|tea club\n"},
		"JSON":           {content: `{"id": 17850, "tags": ["gold", "tea club"]}`},
		"named columns":  {"Export\nNr,id,Art\n17850,9,gold/tea club\n", options{Columns: map[string]string{"id": "nr", "tags": "Art"}, TagSeparator: "/"}},
		"ignored column": {"id,email,tags\n17850,none,\"gold,tea club\"\n", options{Columns: map[string]string{"email": "-"}}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.load("users", c.opts, c.content)
			s.has(`17850,,,"gold, tea club"`)
		})
	}
}

func TestImportOfAddressesWithAByteOrderMark(t *testing.T) {
	s := newShop(t)
	s.users("\ufeffemail,tags\r\nAnn@Example.com,gold\r\n")
	s.has("ann@example.com,ann@example.com,,gold")
}

func TestADatabasesNullIsNoId(t *testing.T) {
	s := newShop(t)
	s.load("users", options{FlagColumns: []string{"-"}}, "id,email,orders\nNULL,ann@example.com,1\nNULL,bo@example.com,0\n")
	s.has("ann@example.com,ann@example.com,,", "bo@example.com,bo@example.com,,")
}

func TestImportKeepsIdsExact(t *testing.T) {
	eachShop(t, func(_ *testing.T, s shop) {
		s.users("user,tag\n9007199254740992,a\n9007199254740993,a\n007,a\n7,a\n")
		s.matches("a", "007", "7", "9007199254740992", "9007199254740993")
	})
}

func TestTagFromReplacesTheEarlierValue(t *testing.T) {
	eachShop(t, func(_ *testing.T, s shop) {
		opts := options{TagFrom: []string{"Country", "zip=Post code"}}
		s.load("users", opts, "user,Country,Post code,tags\na,France,'75001,gold\nb,Spain,,\n")
		s.load("users", opts, "user,Country,Post code\na,Italy,\na,Peru,\nb,N/A,28001.0\n", "user,tags\na,gold\n")
		s.has(`a,,,"country:peru, gold, zip:75001"`, `b,,,"country:spain, zip:28001"`)
	})
}

func TestABadRowStopsTheImportBeforeAnyWrite(t *testing.T) {
	s := newShop(t)
	const good = "user,tags\na,gold\n"
	for want, content := range map[string]string{
		`2.csv, line 3: column "user": a spreadsheet rounded`: good + "7.3E+12,tea\n",
		`2.csv, line 3: column "user": the cell is empty`:     good + ",tea\n",
		`2.csv, line 2: column "id": the cell is empty`:       "id,tags\nNULL,tea\n",
		`The columns are ["film" "genres"]`:                   "film,genres\n1,a|b|c|d\n2,e\n",
		"use `venn import orders`":                            "Name,Email,Lineitem quantity,Lineitem price,Id\n#1,a@example.com,1,2,91\n",
		`line 3: the row has 3 cells`:                         good + "b,gold,tea\n",
		`column "tags": a tag can have at most 200 bytes`:     good + "b," + strings.Repeat("x", 201),
		`"nobody" is not an e-mail address`:                   "id,email\n1,nobody\n",
		`"maybe" is neither yes nor no`:                       "email,Accepts Email Marketing\na@example.com,maybe\n",
		`name it with --id-column. The columns are ["Kunde"`:  "Kunde,Rolle\n1,customer\n",
	} {
		s.refuses("users", options{}, want, good, content)
	}
	s.refuses("users", options{TagFrom: []string{"Land"}}, `there is no column "Land"`, good)
	s.refuses("users", options{AsOf: "2024-01-01"}, "--as-of does not apply to users", good)

	report := s.load("users", options{SkipBadRows: true}, good+"7.3E+12,tea\nb,x,y\nc,tea\n")
	s.has("a,,,gold", "c,,,tea")
	expect.Equal(t, []int{report.Rows, report.Skipped, len(report.SkippedFor)}, []int{4, 2, 2})
}

// manyUsers is large enough to be spooled to disk and written in several batches.
func manyUsers(n int) string {
	var file strings.Builder
	file.WriteString("user,name,tag\n")
	for round := range 2 {
		for i := range n {
			fmt.Fprintf(&file, "%d,%0450d,t%d\n", i, round, (i+round)%7)
		}
	}
	return file.String()
}

func TestAnInterruptedImportIsFinishedByRunningItAgain(t *testing.T) {
	const users = 10_000
	target, content := storetest.On(t, "redis", 4), manyUsers(users)
	s := shop{openApp(t, target), t}
	var files venn.ImportFiles
	defer files.Close()
	expect.Must(0, files.Add("users.csv", strings.NewReader(content)))

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := s.Import(ctx, "users", &files, options{Progress: func(p venn.ImportProgress) {
		if p.Stage == "writing" && p.Done > 0 {
			interrupt()
		}
	}})
	if done := expect.Must(s.Segments.Count(t.Context(), "all()")); !errors.Is(err, context.Canceled) || done == 0 || done == users {
		t.Fatalf("the import was not stopped midway: %v, %d users", err, done)
	}

	server := redis.NewClient(expect.Must(redis.ParseURL(target.URL)))
	defer server.Close()
	expect.Must(s.Import(t.Context(), "users", &files, options{Progress: func(venn.ImportProgress) { server.ScriptFlush(t.Context()) }}))
	rows := s.everyone()
	expect.Equal(t, len(rows), users)
	for _, row := range rows {
		var i int
		expect.Must(fmt.Sscanf(row, "%d,", &i))
		if want := fmt.Sprintf(`%d,,%0450d,"t%d, t%d"`, i, 1, min(i%7, (i+1)%7), max(i%7, (i+1)%7)); row != want {
			t.Fatalf("got %s, want %s", row, want)
		}
	}
}

func TestImportItemsAndLikes(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		s.users("id,email\n1,ann@example.com\n")
		expect.Must(s.Recommend.PutItem(t.Context(), recommend.Item{ID: "m1", Hidden: true, Tags: []string{"old"}}))
		report := s.load("items", options{}, "movieId,title,genres,url\nm1,\"Heat, The\",Action|Crime,https://example.com/1\nm2,Up,,\n")
		expect.Equal(t, []int{report.Items, report.NewItems, report.Assignments}, []int{2, 1, 2})
		s.refuses("items", options{}, "not an http or https link", "item,url\nm3,javascript:alert(1)\n")

		report = s.load("likes", options{MinRating: 4}, "user,item,rating\nAnn@example.com,m1,4.0\n2,m1,5\n2,m2,1.5\n2,m1,5\n")
		expect.Equal(t, []int{report.Users, report.NewUsers, report.Assignments, report.Skipped}, []int{2, 1, 2, 1})
		s.matches("liked(m1)", "1", "2")
		expect.Equal(t, expect.Must(s.Recommend.Item(t.Context(), "m1")), recommend.Item{
			ID: "m1", Title: "Heat, The", URL: "https://example.com/1", Tags: []string{"action", "crime", "old"}, Hidden: true, Likes: 2,
		})
	})
}

func TestImportFollows(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		report := s.load("follows", options{}, "# FromNodeId\tToNodeId\n0 1\n2 1\n2 2\n# end\n", "followed,follower\n1,3\n1,0\n")
		expect.Equal(t, []int{report.Users, report.NewUsers, report.Assignments, report.Skipped}, []int{4, 4, 3, 1})
		s.matches("followers(1)", "0", "2", "3")
		s.refuses("follows", options{}, "looks like a header", "who,whom\n5,6\n")

		expect.Must(0, s.Social.Block(t.Context(), "3", "0"))
		expect.Equal(t, expect.Must(s.try("follows", options{}, "0,3\n")).Skipped, 1)
		s.matches("followers(3)")
	})
}

func TestImportRedisAdoptsBothDirections(t *testing.T) {
	for _, backend := range []string{"miniredis", "redis", "cluster"} {
		t.Run(backend, func(t *testing.T) {
			target := storetest.On(t, backend, 2)
			s, source, p := shop{openApp(t, target), t}, target.Open(t).Client, target.Prefix
			s.users("user,tag\nmine,kept\n")
			for key, members := range map[string][]any{
				p + ":user:1:tags": {"Gold", "tea"}, p + ":user:2:tags": {"tea"},
				p + ":gold:users": {p + ":user:1", "3"}, p + ":tea:users": {"1"},
			} {
				expect.Must(source.SAdd(t.Context(), key, members...).Result())
			}
			expect.Must(source.Set(t.Context(), p+":online:users", 5, 0).Result())

			recipe := venn.RedisRecipe{URL: target.URL, UserKey: p + ":user:ID:tags", TagKey: p + ":TAG:users"}
			checked := expect.Must(venn.CheckRedisImport(t.Context(), recipe, options{}))
			defer checked.Close()
			report := expect.Must(s.WriteImport(t.Context(), checked))
			s.has(`1,,,"gold, tea"`, "2,,,tea", "3,,,gold", "mine,,,kept")
			found := map[string]bool{}
			for _, conflict := range report.Conflicts {
				found[fmt.Sprint(conflict.Examples)] = true
			}
			expect.Equal(t, found, map[string]bool{"[user 2, tag tea]": true, "[user 3, tag gold]": true})

			_, err := venn.CheckRedisImport(t.Context(), venn.RedisRecipe{URL: target.URL, UserKey: "none:ID", TagKey: "none:TAG"}, options{})
			expect.Equal(t, errors.Is(err, venn.ErrNotFound), true)
		})
	}
}

func TestUsualNamesOfConsentColumnsKeepAnAddressOutOfMailings(t *testing.T) {
	for header, cells := range map[string][2]string{
		"marketing": {"yes", "no"}, "Email Opt-In": {"TRUE", "FALSE"}, "Do Not Email": {"", "x"}, "Email Status": {"active", "bounced"},
	} {
		s := newShop(t)
		s.users("email,tags," + header + "\nann@example.com,tea," + cells[0] + "\nbo@example.com,tea," + cells[1] + "\n")
		s.mails("ann@example.com")
	}
}
