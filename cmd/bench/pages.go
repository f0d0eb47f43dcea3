package main

import (
	"context"
	"fmt"
	"net/url"
	"strings"
)

// visitsPerRound is how often each page is fetched in a round.
const visitsPerRound = 6

// runPages times every page of the browser app, to its last byte.
func runPages(ctx context.Context, b *bench) error {
	venn, s, err := b.serveWithStore(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := b.fillEverything(ctx, s, b.Edges); err != nil {
		return err
	}
	if err := venn.furnish(ctx); err != nil {
		return err
	}
	site := &server{name: venn.name, api: strings.TrimSuffix(venn.api, "/api/v1")}
	fmt.Printf("\n%-44s %10s %10s %10s\n", "", "first", "median", "slowest")
	for _, page := range b.pages() {
		paths := make([]string, b.Rounds*visitsPerRound)
		for n := range paths {
			paths[n] = page.path(n)
		}
		visits, err := timeEach(page.name, paths, func(path string) error { return site.call(ctx, "GET "+path, nil, nil) })
		if err != nil {
			return err
		}
		fmt.Printf("%-44s %10s %10s %10s\n", page.name, formatSeconds(visits.samples[0]), formatSeconds(visits.median()), formatSeconds(visits.quantile(1)))
	}
	return nil
}

// furnish adds saved segments, a job with runs, and a drawn lottery that everyone entered.
func (s *server) furnish(ctx context.Context) error {
	type object = map[string]any
	for _, request := range []struct {
		route string
		body  any
	}{
		{"PUT /segments/core", object{"query": "tag0 AND (tag1 OR tag2)"}},
		{"PUT /segments/holdout", object{"query": "sample(10%, holdout)"}},
		{"PUT /jobs/daily", object{"query": "segment(core)"}},
		{"POST /jobs/daily/runs", nil},
		{"POST /jobs/daily/runs", nil},
		{"PUT /lotteries/spring", object{"prizes": []object{{"name": "Mug", "count": 100}}, "public": true}},
		{"POST /lotteries/spring/entries", object{"query": "all()"}},
		{"POST /lotteries/spring/close", nil},
		{"POST /lotteries/spring/draws", nil},
	} {
		if err := s.call(ctx, request.route, request.body, nil); err != nil {
			return err
		}
	}
	return nil
}

// A page gives the path of its nth visit. Where it has a subject, each visit takes another.
type page struct {
	name string
	path func(n int) string
}

func (b *bench) pages() []page {
	users := b.someUsers(b.Rounds*visitsPerRound + 1)
	fixed := func(path string) page { return page{path, func(int) string { return path }} }
	// In a query, A, B and C stand for three tags, starting with the most held.
	audience := func(query, more string) page {
		return page{"/segments?q=" + query + more, func(n int) string {
			tags := strings.NewReplacer("AND", "AND", "A", tagName(n), "B", tagName(n+1), "C", tagName(n+2))
			return "/segments?q=" + url.QueryEscape(tags.Replace(query)) + more
		}}
	}
	return []page{
		fixed("/"), fixed("/segments"), audience("A", ""), audience("A AND (B OR C)", ""), audience("NOT A", ""),
		audience("atleast(2, A, B, C)", ""), audience("A AND segment(holdout)", ""), audience("A AND entrants(spring)", ""), audience("A", "&offers=1"),
		fixed("/users"), fixed("/users?in=tag0"),
		{"/users/{id}", func(n int) string { return "/users/" + users[n] + "?compare=" + url.QueryEscape(users[n+1]) }},
		{"/users/{id}, the most followed", func(n int) string { return "/users/" + userID(b.IDs, n) }},
		fixed("/tags"), fixed("/tags?q=tag1&sort=name"), fixed("/items"), fixed("/items?q=77"), fixed("/items?tag=tag0"),
		{"/items/{id}, the most liked", func(n int) string { return "/items/" + itemID(n) }},
		fixed("/jobs"), fixed("/jobs/daily"), fixed("/lotteries"), fixed("/lotteries/spring"), fixed("/lotteries/spring/stage?slot=1"), fixed("/draws/spring"),
		{"/draws/spring?entry=", func(n int) string { return fmt.Sprintf("/draws/spring?entry=%024x", n) }},
		fixed("/new-lottery"), fixed("/import"), fixed("/console"), fixed("/docs"),
	}
}
