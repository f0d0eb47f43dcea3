package venn_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/segment"
)

func TestExportFormats(t *testing.T) {
	s := newShop(t)
	s.users("id,email,name,tags\n1,ann@example.com,Ann,\"tea,b&b\"\n2,,,\n")
	s.load("items", options{}, "item,title,url\nmug,Mug,https://example.com/mug\n")
	s.load("likes", options{}, "user,item\n2,mug\n")
	const mug = `[{"id":"mug","title":"Mug","url":"https://example.com/mug"}]`
	for opts, want := range map[venn.ExportOptions]string{
		{}:                              "id,email,name,tags\n1,ann@example.com,Ann,\"b&b, tea\"\n",
		{Format: "ids"}:                 "1\n",
		{Format: "jsonl"}:               `{"id":"1","email":"ann@example.com","name":"Ann","tags":["b&b","tea"]}` + "\n",
		{Format: "jsonl", Recommend: 2}: `{"id":"1","email":"ann@example.com","name":"Ann","tags":["b&b","tea"],"recommendations":` + mug + "}\n",
		{Format: "listmonk"}:            "email,name,attributes\n" + `ann@example.com,Ann,"{""id"":""1"",""tags"":[""b\u0026b"",""tea""]}"` + "\n",
		{Recommend: 2}: "id,email,name,tags,recommendation_1,recommendation_1_title,recommendation_1_url,recommendation_2,recommendation_2_title,recommendation_2_url\n" +
			"1,ann@example.com,Ann,\"b&b, tea\",mug,Mug,https://example.com/mug,,,\n",
	} {
		expect.Equal(t, s.export("tea", opts), want)
	}
	s.load("users", options{}, "id,email,tags\n3,cy@example.com,\"x;=1, odd\"\n")
	expect.Equal(t, s.export("odd", venn.ExportOptions{Format: "listmonk"}),
		"email,name,attributes\n"+`cy@example.com,,"{""id"":""3"",""tags"":[""odd"",""x\u003b=1""]}"`+"\n")
	s.load("items", options{}, "item,tags\npot,new\n")
	s.load("likes", options{}, "user,item\n2,pot\n")
	expect.Equal(t, s.rows("tea", venn.ExportOptions{Recommend: 2, RecommendTag: "new"}), []string{`1,ann@example.com,Ann,"b&b, tea",pot,,,,,`})
	expect.Equal(t, s.export("untagged()", venn.ExportOptions{Format: "jsonl"}), `{"id":"2","tags":[]}`+"\n")
	expect.Equal(t, s.export("NOT all()", venn.ExportOptions{}), "id,email,name,tags\n")
	for _, opts := range []venn.ExportOptions{{Format: "pdf"}, {Recommend: -1}, {RecommendTag: "new"}, {Format: "ids", Recommend: 1}} {
		if _, err := s.Export(t.Context(), io.Discard, "tea", opts); !errors.Is(err, venn.ErrInvalid) {
			t.Errorf("%+v: got %v", opts, err)
		}
	}
}

func TestAnExportStaysTextAndImportsBack(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		for id, tags := range map[string][]string{
			"-1": {"=2*21"}, "17850.0": {"c++/cli", "b&b", "x{y}", "and", "50%"}, "7.3E+12": {"a, b", "a|b", `12"`}, "'7": {"a;b"}, "007": nil, "NULL": nil, "---": nil,
		} {
			expect.Must(s.Tags.SetProfile(t.Context(), tagging.Profile{ID: id, Name: "-20pct"}))
			expect.Must(s.Tags.Update(t.Context(), id, tags, nil))
		}
		expect.Equal(t, s.rows(`"=2*21"`, venn.ExportOptions{}), []string{"'-1,,'-20pct,'=2*21"})
		for _, format := range []string{"csv", "xlsx", "jsonl"} {
			restored := newShop(t)
			restored.users(s.export("all()", venn.ExportOptions{Format: format}))
			expect.Equal(t, restored.everyone(), s.everyone())
		}
	})
}

// meddler changes tags the first time that an export writes.
type meddler struct {
	strings.Builder
	meddle func()
}

func (m *meddler) Write(p []byte) (int, error) {
	if m.Len() == 0 {
		m.meddle()
	}
	return m.Builder.Write(p)
}

func TestExportListsEachUserOnceWhileTagsChange(t *testing.T) {
	var users, others []string
	for i := range 20_000 {
		users, others = append(users, fmt.Sprintf("user-%015d", i)), append(others, fmt.Sprint(i))
	}
	eachShop(t, func(t *testing.T, s shop) {
		expect.Must(s.Tags.UpdateUsers(t.Context(), "gold", users, nil))
		file := &meddler{meddle: func() { expect.Must(s.Tags.UpdateUsers(t.Context(), "gold", others[:2000], users[:2000])) }}
		summary := expect.Must(s.Export(t.Context(), file, "gold", venn.ExportOptions{Format: "ids"}))
		if got := slices.Sorted(strings.FieldsSeq(file.String())); !slices.Equal(got, users) || summary.Users != len(users) {
			t.Errorf("exported %d ids and counted %d, want the %d that matched at the start", len(got), summary.Users, len(users))
		}
	})
}

func TestAMailingOfARecordedAudienceLeavesOutTheDeleted(t *testing.T) {
	s := newShop(t)
	s.users("id,email,subscribed\n1,a@example.com,yes\n2,a@example.com,yes\n3,b@example.com,no\n,gone@example.com,yes\n")
	expect.Must(s.Jobs.Save(t.Context(), "everyone", segment.JobSettings{Query: "all()"}))
	expect.Must(s.Jobs.Run(t.Context(), "everyone"))
	expect.Must(0, s.DeleteUser(t.Context(), "gone@example.com"))
	var file strings.Builder
	summary := expect.Must(s.ExportRun(t.Context(), &file, "everyone", segment.Latest, segment.Everyone, venn.ExportOptions{Mailing: true}))
	expect.Equal(t, strings.Count(file.String(), "@"), 1)
	expect.Equal(t, summary, venn.ExportSummary{Users: 1, Unsubscribed: 1, NoAddress: 1, SharedAddress: 1})
}
