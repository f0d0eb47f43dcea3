package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/store"
)

// printJSON prints a call's result, or passes on its error.
func printJSON[T any](value T, err error) error {
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printList prints every page of a list, one line for each item.
func printList[T any](fetch func(venn.Page) (venn.List[T], error), line func(T) string) error {
	out := bufio.NewWriter(os.Stdout)
	for page := (venn.Page{Limit: store.MaxLimit}); ; {
		list, err := fetch(page)
		if err != nil {
			return errors.Join(err, out.Flush())
		}
		for _, item := range list.Items {
			fmt.Fprintln(out, line(item))
		}
		if list.Next == nil {
			return out.Flush()
		}
		page.Cursor = *list.Next
	}
}

// printAll is printList for a call that gives all the items at once.
func printAll[T any](items []T, err error, line func(T) string) error {
	return printList(func(venn.Page) (venn.List[T], error) { return venn.List[T]{Items: items}, err }, line)
}

// printNames is printList for ids and tags.
func printNames(fetch func(venn.Page) (venn.List[string], error)) error {
	return printList(fetch, func(name string) string { return name })
}

// printListOf prints every page of a list about one user, item or tag.
func printListOf(ctx context.Context, id string, list func(context.Context, string, venn.Page) (venn.List[string], error)) error {
	return printNames(func(page venn.Page) (venn.List[string], error) { return list(ctx, id, page) })
}

// printChanged prints whether a write changed anything, as the API does.
func printChanged(changed bool, err error) error {
	return printJSON(map[string]bool{"changed": changed}, err)
}
