package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
)

// fillShop imports the population with a few likes and follows each, as an operator would.
func (b *bench) fillShop(ctx context.Context, storeFlags ...string) error {
	dir, err := os.MkdirTemp("", "venn-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := b.writeShop(dir); err != nil {
		return err
	}
	for _, kind := range []string{"users", "likes", "follows"} {
		path := filepath.Join(dir, kind+".csv")
		took, err := b.timeVenn(ctx, io.Discard, append([]string{"import", kind, path}, storeFlags...)...)
		if err != nil {
			return err
		}
		fmt.Printf("imported %s in %s\n", kind, formatSeconds(took))
	}
	return nil
}

// writeShop writes users.csv, likes.csv and follows.csv.
func (b *bench) writeShop(dir string) error {
	user := func(n int) string { return userID(b.IDs, n) }
	writeEdges := func(name, header string, edges iter.Seq2[int, int], target func(int) string) error {
		return writeFile(filepath.Join(dir, name), func(out io.Writer) {
			fmt.Fprintln(out, header)
			for from, to := range edges {
				if from, to := user(from), target(to); from != to {
					fmt.Fprintf(out, "%s,%s\n", from, to)
				}
			}
		})
	}
	return errors.Join(b.writePopulation(filepath.Join(dir, "users.csv")),
		writeEdges("likes.csv", "user,item", b.choices(1, b.itemCount(), b.Edges), itemID),
		writeEdges("follows.csv", "follower,followed", b.choices(3, b.Users, b.Edges), user))
}
