package main

import (
	"bufio"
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
		for _, item := range list.Items {
			fmt.Fprintln(out, line(item))
		}
		if err != nil || list.Next == nil {
			return errors.Join(err, out.Flush())
		}
		page.Cursor = *list.Next
	}
}

// printNames is printList for ids and tags.
func printNames(fetch func(venn.Page) (venn.List[string], error)) error {
	return printList(fetch, func(name string) string { return name })
}
