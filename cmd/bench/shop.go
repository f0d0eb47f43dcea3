package main

import (
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
)

// shopEdges is how many likes, and how many follows, a shop's user has on average.
const shopEdges = 2

// fillShop imports the population with a few likes and follows each, as an operator would.
func (b *bench) fillShop(ctx context.Context, storeFlags ...string) error {
	dir, err := os.MkdirTemp("", "venn-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	user := func(n int) string { return userID(b.IDs, n) }
	writeEdges := func(header string, edges iter.Seq2[int, int], target func(int) string) func(string) error {
		return func(path string) error {
			return writeFile(path, func(out io.Writer) {
				fmt.Fprintln(out, header)
				for from, to := range edges {
					if from, to := user(from), target(to); from != to {
						fmt.Fprintf(out, "%s,%s\n", from, to)
					}
				}
			})
		}
	}
	for _, file := range []struct {
		kind  string
		write func(path string) error
	}{
		{"users", b.writePopulation},
		{"likes", writeEdges("user,item", b.choices(1, b.itemCount(), shopEdges), itemID)},
		{"follows", writeEdges("follower,followed", b.choices(3, b.Users, shopEdges), user)},
	} {
		path := filepath.Join(dir, file.kind+".csv")
		if err := file.write(path); err != nil {
			return err
		}
		took, err := b.timeVenn(ctx, io.Discard, append([]string{"import", file.kind, path}, storeFlags...)...)
		if err != nil {
			return err
		}
		fmt.Printf("imported %s in %s\n", file.kind, formatSeconds(took))
	}
	return nil
}
