package segment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/segment/internal/plan"
	"github.com/vennkit/venn/tagging/segment/query"
)

// MaxTags is the most tags that a query may stand for once its prefixes and segments are expanded.
const MaxTags = 10_000

// A leaf identifies a prefix or function call, so that a repeated one is resolved once.
type leaf struct {
	kind  query.Kind
	name  string
	share int
}

// A place is where a mistake is reported: a node of the text that the caller gave, and, if that node is
// a segment, the segment within that has the mistake.
type place struct {
	text    string
	node    *query.Node
	segment string
}

// A mention is a tag that a query names.
type mention struct {
	tag string
	at  place
}

// blame turns a refusal into a mistake of the query, with its position. Other errors pass through.
func (at place) blame(err error) error {
	refusal, ok := errors.AsType[*fault.Error](err)
	if !ok || !fault.IsRefusal(err) || refusal.Position != 0 {
		return err
	}
	message := refusal.Message
	if at.segment != "" {
		message = fmt.Sprintf("in segment %q: %s", at.segment, message)
	}
	return mistake(query.ErrorAt(at.text, at.node.Start, "%s", message))
}

func mistake(err *query.Error) error {
	return &fault.Error{Kind: fault.ErrInvalid, Message: err.Error(), Position: err.Position}
}

func parse(text string) (*query.Node, error) {
	root, err := query.Parse(text)
	if syntax, ok := errors.AsType[*query.Error](err); ok {
		return nil, mistake(syntax)
	}
	return root, err
}

// resolve adds a query to the evaluation.
func (e *evaluation) resolve(ctx context.Context, text string) (plan.Set, error) {
	root, err := parse(text)
	if err != nil {
		return 0, err
	}
	return e.resolveNode(ctx, root, place{text: text})
}

func (e *evaluation) resolveNode(ctx context.Context, node *query.Node, at place) (plan.Set, error) {
	operands := make([]plan.Set, len(node.Operands))
	for i, operand := range node.Operands {
		var err error
		if operands[i], err = e.resolveNode(ctx, operand, at); err != nil {
			return 0, err
		}
	}
	return e.resolveOver(ctx, node, operands, at)
}

func (e *evaluation) combine(node *query.Node, operands []plan.Set) plan.Set {
	switch node.Kind {
	case query.Or:
		return e.Or(operands...)
	case query.Not:
		return operands[0].Not()
	case query.AtLeast:
		if e.store.Partitions() > 1 { // so each is small
			return e.Tally(node.Min, operands...)
		}
		return e.AtLeast(node.Min, operands...)
	default:
		return e.And(operands...)
	}
}

// resolveOver resolves a node whose operands, if it has any, are resolved already.
func (e *evaluation) resolveOver(ctx context.Context, node *query.Node, operands []plan.Set, at place) (plan.Set, error) {
	if len(operands) > 0 {
		return e.combine(node, operands), nil
	}
	if at.segment == "" {
		at.node = node
	}
	set, err := e.resolveLeaf(ctx, node, at)
	if err == nil && len(e.tags) > MaxTags {
		err = fault.TooLarge("a query can stand for at most 10,000 tags, counting those of its prefixes and segments")
	}
	return set, at.blame(err)
}

func (e *evaluation) resolveLeaf(ctx context.Context, node *query.Node, at place) (set plan.Set, err error) {
	id := leaf{node.Kind, node.Name, node.Share}
	switch node.Kind {
	case query.Tag:
		id.name, err = store.CleanTag(node.Name)
	case query.Prefix:
		if id.name = foldPrefix(node.Name); id.name != "" {
			err = store.CheckText("a prefix", id.name, store.MaxTagBytes)
		}
	case query.Segment, query.Sample:
		id.name, err = cleanName(node.Name)
	}
	set, seen := e.leaves[id]
	if seen || err != nil {
		return set, err
	}
	switch node.Kind {
	case query.Tag:
		set = e.tag(id.name)
		e.mentions = append(e.mentions, mention{id.name, at})
	case query.Prefix:
		set, err = e.prefix(ctx, id.name)
	case query.Segment:
		set, err = e.segment(ctx, id.name, at)
	case query.All:
		set = plan.Everyone
	case query.Untagged:
		set, err = e.untagged(ctx)
	case query.Sample:
		set, err = e.sample(ctx, sample{id.name, id.share})
	default:
		set, err = e.source(ctx, node.Kind, node.Name)
	}
	e.leaves[id] = set
	return set, err
}

// cleanName returns the name of a segment, job or sample as it is stored: folded as a tag is.
func cleanName(raw string) (string, error) {
	name := store.FoldTag(raw)
	return name, store.CheckText("a name", name, store.MaxTagBytes)
}

// foldPrefix folds as a tag is folded, but keeps a last space: "tea "* must not match teapot.
func foldPrefix(raw string) string {
	prefix := store.FoldTag(raw)
	if prefix != "" && strings.TrimRightFunc(raw, unicode.IsSpace) != raw {
		return prefix + " "
	}
	return prefix
}

func (e *evaluation) tag(tag string) plan.Set {
	set, ok := e.tags[tag]
	if !ok {
		set = e.input(e.store.ReverseOf(store.Tags, tag), nil)
		e.tags[tag] = set
	}
	return set
}

func (e *evaluation) prefix(ctx context.Context, prefix string) (plan.Set, error) {
	tags, err := e.store.Known(ctx, store.Tags, prefix)
	if err != nil {
		return 0, err
	}
	if len(tags) == 0 {
		return 0, e.unknownPrefix(ctx, prefix)
	}
	sets := make([]plan.Set, min(len(tags), MaxTags+1))
	for i := range sets {
		sets[i] = e.tag(tags[i])
	}
	return e.Or(sets...), nil
}

func (e *evaluation) unknownPrefix(ctx context.Context, prefix string) error {
	starts, err := e.store.Known(ctx, store.Tags, "")
	if err != nil {
		return err
	}
	// A tag's start is its family, as in "country:", or else as much of it as was typed.
	length := len([]rune(prefix))
	for i, tag := range starts {
		if family, _, ok := strings.Cut(tag, ":"); ok && strings.HasSuffix(prefix, ":") {
			starts[i] = family + ":"
		} else if letters := []rune(tag); len(letters) > length {
			starts[i] = string(letters[:length])
		}
	}
	return Unknown("tag that starts with", prefix, slices.Compact(starts))
}

func (e *evaluation) segment(ctx context.Context, name string, at place) (plan.Set, error) {
	if start := slices.Index(e.trail, name); start >= 0 {
		return 0, fault.Invalid("segments cannot form a loop: %s -> %s", strings.Join(e.trail[start:], " -> "), name)
	}
	b, err := e.consult(ctx, segmentField+name)
	if err != nil {
		return 0, err
	}
	saved, err := find(b.segments, "segment", name)
	if err != nil {
		return 0, err
	}
	root, err := query.Parse(saved.Query)
	if err != nil {
		return 0, fmt.Errorf("the saved segment %q is damaged: %w", name, err)
	}
	e.trail = append(e.trail, name)
	defer func() { e.trail = e.trail[:len(e.trail)-1] }()
	at.segment = name
	return e.resolveNode(ctx, root, at)
}

// untagged subtracts every tag from everyone, or, where there are too many tags for one script, asks of each user.
func (e *evaluation) untagged(ctx context.Context) (plan.Set, error) {
	tags, err := e.store.Known(ctx, store.Tags, "")
	if err != nil {
		return 0, err
	}
	if len(tags) > MaxTags {
		return e.scatter(ctx, e.usersWithoutTags(ctx))
	}
	sets := make([]plan.Set, len(tags))
	for i, tag := range tags {
		sets[i] = e.input(e.store.ReverseOf(store.Tags, tag), nil)
	}
	return e.Or(sets...).Not(), nil
}

func (e *evaluation) source(ctx context.Context, function query.Kind, name string) (plan.Set, error) {
	source, ok := e.sources[function]
	if !ok {
		return 0, fault.Invalid("%s() has no source here", function)
	}
	members, err := source(ctx, name)
	if err != nil {
		return 0, err
	}
	if members.Key != nil {
		return e.input(members.Key, nil), nil
	}
	listed, err := e.scatter(ctx, members.IDs)
	if err != nil || members.Unsplit == "" {
		return listed, err
	}
	more, err := e.unsplit(ctx, members.Unsplit)
	return e.Or(listed, more), err
}
