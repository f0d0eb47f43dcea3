package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

const (
	tagCount    = 1000
	tagsPerUser = 10
)

// userID returns the nth user's id in a shape: "dense" integers, sparse 13-digit "shop" ids or "email" addresses.
func userID(shape string, n int) string {
	// An odd multiplier scatters the numbers without repeating one.
	scattered := uint64(n) * 0x9E3779B97F4A7C15 % (1 << 39)
	switch shape {
	case "dense":
		return strconv.Itoa(n + 1)
	case "email":
		return "u" + strconv.FormatUint(scattered, 36) + "@example.com"
	}
	return strconv.FormatUint(7_000_000_000_000+scattered, 10)
}

// tagName returns the name of the tag of a rank; rank 0 is the most held.
func tagName(rank int) string { return "tag" + strconv.Itoa(rank) }

// population yields each user's id and ten distinct tags, whose popularity
// follows a Zipf law. It is the same on every call. The slice is reused.
func (b *bench) population() iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		zipf := rand.NewZipf(rand.New(rand.NewPCG(b.Seed, 0)), b.Skew, 3, tagCount-1)
		names := make([]string, tagCount)
		for rank := range names {
			names[rank] = tagName(rank)
		}
		var tags []string
		for n := range b.Users {
			for tags = tags[:0]; len(tags) < tagsPerUser; {
				if tag := names[zipf.Uint64()]; !slices.Contains(tags, tag) {
					tags = append(tags, tag)
				}
			}
			if !yield(userID(b.IDs, n), tags) {
				return
			}
		}
	}
}

// writePopulation writes the population as a CSV file for `venn import users`.
func (b *bench) writePopulation(path string) error {
	return writeFile(path, func(out io.Writer) {
		fmt.Fprintln(out, "user,tags")
		for user, tags := range b.population() {
			fmt.Fprintf(out, "%s,\"%s\"\n", user, strings.Join(tags, ","))
		}
	})
}

func writeFile(path string, write func(io.Writer)) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	write(out)
	return out.Flush()
}

// The plain recipe's keys.
func recipeUserKey(user string) string { return "user:" + user + ":tags" }
func recipeTagKey(tag string) string   { return tag + ":users" }

// loadRecipe stores the population as the plain recipe does, with few large
// commands. Without userSets it stores only each tag's users, which is much quicker.
func (b *bench) loadRecipe(ctx context.Context, client *redis.Client, userSets bool) error {
	const usersPerBatch = 20_000
	pipe, holders, loaded := client.Pipeline(), map[string][]any{}, 0
	for user, tags := range b.population() {
		if userSets {
			pipe.SAdd(ctx, recipeUserKey(user), tags)
		}
		for _, tag := range tags {
			holders[tag] = append(holders[tag], user)
		}
		if loaded++; loaded%usersPerBatch != 0 && loaded != b.Users {
			continue
		}
		for tag, users := range holders {
			pipe.SAdd(ctx, recipeTagKey(tag), users...)
		}
		clear(holders)
		if _, err := pipe.Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
