package venn_test

import (
	"testing"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/lottery"
	"github.com/vennkit/venn/tagging"
)

const (
	shopifyHeader = "Customer ID,First Name,Last Name,Email,Accepts Email Marketing,Accepts SMS Marketing,Total Spent,Tags\n"
	shopifyFile   = shopifyHeader +
		"'7300000000001,Ann,Lee,Ann@example.com,yes,no,12.00,\"gold, tea club\"\n" +
		"'7300000000002,Bo,,bo@example.com,no,no,0.00,\n"
	mailchimpFile = "Email Address,First Name,Last Name,LEID,TAGS\n" +
		`ann@example.com,Ann,Lee,1,"""reader"",""tea club"""` + "\n" +
		"cy@example.com,Cy,,2,\n"
)

func TestAMailchimpArchiveHasAFileForEachStatus(t *testing.T) {
	s := newShop(t)
	s.users(zipOf(
		"subscribed_members_export.csv", mailchimpFile,
		"subscribed_with_old_field.csv", "Email Address,UNSUB_TIME\nfay@example.com,\n",
		"unsubscribed_members_export.csv", "Email Address,UNSUB_TIME,TAGS\ndi@example.com,2024-01-02 10:00:00,\n",
		"cleaned_members_export.csv", "Email Address,CLEAN_TIME,TAGS\ned@example.com,,\n",
		"nonsubscribed_members_export.csv", "Email Address,LEID\ngus@example.com,5\n"))
	s.matches(`reader AND "tea club"`, "ann@example.com")
	s.matches("unsubscribed", "di@example.com", "ed@example.com", "gus@example.com")
}

func TestFilesByIdAndByAddressArriveAtOneUser(t *testing.T) {
	for name, imports := range map[string][][]string{
		"ids first":       {{shopifyFile}, {mailchimpFile}},
		"addresses first": {{mailchimpFile}, {shopifyFile}},
		"together":        {{mailchimpFile, shopifyFile}},
		"again":           {{mailchimpFile}, {shopifyFile, mailchimpFile}, {mailchimpFile}},
	} {
		t.Run(name, func(t *testing.T) {
			eachShop(t, func(_ *testing.T, s shop) {
				for _, files := range imports {
					s.users(files...)
				}
				s.has(`7300000000001,ann@example.com,Ann Lee,"gold, reader, tea club"`,
					"7300000000002,bo@example.com,Bo,unsubscribed", "cy@example.com,cy@example.com,Cy,")
			})
		})
	}
}

func TestAUserKnownByAddressBringsEverythingAlong(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		s.users("email,name,tag\nann@example.com,Ann,a\nbo@example.com,Bo,b\ncy@example.com,Cy,c\n")
		s.load("likes", options{}, "user,item\nann@example.com,mug\nbo@example.com,mug\n")
		s.load("follows", options{}, "fan bo@example.com\n")
		expect.Must(s.Lotteries.Put(t.Context(), "spring", lottery.Terms{Prizes: []lottery.Prize{{Name: "mug", Count: 1}}}))
		expect.Must(s.Lotteries.Enter(t.Context(), "spring", []string{"cy@example.com"}, 1))

		expect.Equal(t, s.users("id,email\n1,ann@example.com\n2,bo@example.com\n3,cy@example.com\n").Merged, 3)
		s.has("1,ann@example.com,Ann,a", "2,bo@example.com,Bo,b", "3,cy@example.com,Cy,c", "fan,,,")
		s.matches("liked(mug)", "1", "2")
		s.matches("following(fan)", "2")
		s.matches("entrants(spring)", "3")
	})
}

func TestIdentityConflictsAreReported(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		const customers = "id,email\n9,home@example.com\n1,home@example.com\n5,old@example.com\n5,new@example.com\n"
		report := s.users(customers)
		expect.Equal(t, len(report.Conflicts), 2)
		s.users("email,tag\nhome@example.com,reader\n")
		s.users(customers, "email,tag\nhome@example.com,tea\n")
		s.has("1,home@example.com,,", "5,new@example.com,,", `9,home@example.com,,"reader, tea"`)
		s.mails("home@example.com", "new@example.com")
	})
}

func TestUnsubscribedBelongsToTheAddress(t *testing.T) {
	const subscribed = shopifyHeader + "k,,,k@example.com,yes,,,tea\n"
	for name, after := range map[string]func(shop){
		"an older file":                 func(s shop) { s.users(subscribed) },
		"an older file, replacing":      func(s shop) { s.load("users", options{Replace: true}, subscribed) },
		"another id with the address":   func(s shop) { s.users("id,email\ntwin,K@example.com\n") },
		"a new address and a new owner": func(s shop) { s.users("id,email\nk,k2@example.com\nheir,k@example.com\n") },
		"deletion and a new import": func(s shop) {
			expect.Must(0, s.DeleteUser(s.t.Context(), "k"))
			expect.Must(s.try("users", options{}, subscribed, "email\nk@example.com\n"))
			s.matches("unsubscribed", "k")
		},
		"a merge": func(s shop) {
			expect.Must(s.Tags.SetProfile(s.t.Context(), tagging.Profile{ID: "j"}))
			expect.Must(0, s.MergeUser(s.t.Context(), "k", "j"))
			expect.Must(s.try("users", options{}, subscribed))
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachShop(t, func(t *testing.T, s shop) {
				s.users("id,email\nk,k@example.com\nok,ok@example.com\nno-address,\n")
				expect.Must(s.Tags.Update(t.Context(), "k", []string{tagging.Unsubscribed}, nil))
				after(s)
				s.mails("ok@example.com")
			})
		})
	}
}

func TestOnlyRemovingTheTagResubscribes(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		s.users("email,status\nk@example.com,unsubscribed\n")
		s.users(shopifyHeader + "k,,,k@example.com,yes,,,\nj,,,was@example.com,no,,,\nj,,,is@example.com,yes,,,\n")
		expect.Must(s.try("users", options{}, "email\nwas@example.com\n"))
		s.mails()
		expect.Must(s.Tags.Update(t.Context(), "k", nil, []string{tagging.Unsubscribed}))
		s.mails("k@example.com")
	})
}
