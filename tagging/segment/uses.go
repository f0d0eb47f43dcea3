package segment

import (
	"fmt"
	"iter"
	"slices"

	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/segment/query"
)

// names matches the nodes that name one tag or segment.
func names(kind query.Kind, name string) func(*query.Node) bool {
	return func(node *query.Node) bool { return node.Kind == kind && store.FoldTag(node.Name) == name }
}

// nodesOf yields the nodes of a saved query. It was parsed before it was saved, so it has some.
func nodesOf(text string) iter.Seq[*query.Node] {
	root, err := query.Parse(text)
	if err != nil {
		return slices.Values([]*query.Node(nil))
	}
	return root.Walk()
}

func uses(text string, matches func(*query.Node) bool) bool {
	for node := range nodesOf(text) {
		if matches(node) {
			return true
		}
	}
	return false
}

// queries yields each saved query after a description of its owner, such as: job "nightly".
func (b *book) queries() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for name, saved := range b.segments {
			if !yield(fmt.Sprintf("segment %q", name), saved.Query) {
				return
			}
		}
		for name, job := range b.jobs {
			if !yield(fmt.Sprintf("job %q", name), job.Query) {
				return
			}
		}
	}
}

// usersOf describes the segments and jobs whose query has a node that matches.
func (b *book) usersOf(matches func(*query.Node) bool) (users []string) {
	for owner, text := range b.queries() {
		if uses(text, matches) {
			users = append(users, owner)
		}
	}
	slices.Sort(users)
	return users
}

// keeperOf returns the name of the job that keeps a tag equal to its audience, or "".
func (b *book) keeperOf(tag string) string {
	for name, job := range b.jobs {
		if job.Tag == tag && tag != "" {
			return name
		}
	}
	return ""
}
