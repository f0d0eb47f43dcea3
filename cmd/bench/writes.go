package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	writeClients  = 50
	writesPerTurn = 30_000
)

// runWrites times POST /users/{id}/tags, each for a new user with one tag. The contenders take turns.
func runWrites(ctx context.Context, b *bench) error {
	venn, err := b.serve(ctx)
	if err != nil {
		return err
	}
	peers, err := b.peers(ctx)
	if err != nil {
		return err
	}
	apps := []*server{venn}
	for _, peer := range peers {
		app, err := b.recipeApp(ctx, peer)
		if err != nil {
			return err
		}
		apps = append(apps, app)
	}
	results := make([]result, len(apps))
	for turn := range b.Rounds * turnsPerRound {
		for i, app := range apps {
			start := time.Now()
			if err := b.postTags(ctx, app, turn*writesPerTurn, writesPerTurn); err != nil {
				return fmt.Errorf("%s: %w", app.name, err)
			}
			results[i].name = app.name
			results[i].samples = append(results[i].samples, writesPerTurn/time.Since(start).Seconds())
		}
	}
	var held struct{ Users int64 }
	if err := venn.call(ctx, "GET /tags/"+tagName(0), nil, &held); err != nil {
		return err
	}
	results[0].answer = held.Users
	for i, peer := range peers {
		if results[i+1].answer, err = peer.client.SCard(ctx, recipeTagKey(tagName(0))).Result(); err != nil {
			return err
		}
	}
	return report("HTTP durable tag write, 50 clients", perSecond, results[0], results[1:]...)
}

// postTags speaks HTTP by hand: http.Client would take a third of the CPU that the servers compete for.
func (b *bench) postTags(ctx context.Context, app *server, firstUser, count int) error {
	api, err := url.Parse(app.api)
	if err != nil {
		return err
	}
	var sent atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range writeClients {
		group.Go(func() error {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", api.Host)
			if err != nil {
				return err
			}
			defer conn.Close()
			replies := bufio.NewReader(conn)
			for n := int(sent.Add(1)); n <= count && ctx.Err() == nil; n = int(sent.Add(1)) {
				body := `{"add":["` + tagName(n%tagCount) + `"]}`
				fmt.Fprintf(conn, "POST %s/users/%s/tags HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
					api.Path, userID(b.IDs, firstUser+n), api.Host, token, len(body), body)
				if err := readOK(replies); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// readOK reads a reply whose body is a flat JSON object, as both apps' are.
func readOK(replies *bufio.Reader) error {
	reply, err := replies.ReadSlice('}')
	if _, status, _ := bytes.Cut(reply, []byte("HTTP/1.1 ")); err == nil && !bytes.HasPrefix(status, []byte("200 ")) {
		return fmt.Errorf("the app replied %q", reply)
	}
	return err
}
