package store

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Keys builds every key. A key is PREFIX:{TAG}:REST. A user's text comes only
// after the hash tag and a fixed word, or is escaped, so it can neither move a
// slot nor collide with a key of another kind.
//
// How a key is placed can be read from its name (see Parse), which lets backup
// and check handle keys without knowing the feature that wrote them.
type Keys struct {
	prefix string   // "venn:"
	heads  []string // "venn:{7}:" for each partition
}

// A Roster is the set of everything of one kind that exists, split by partition.
type Roster string

// The rosters.
const (
	Users Roster = "users"
	Items Roster = "items"
)

// A Relation links subjects to targets in both directions. Both are kept in
// the subject's partition, so one script changes them together.
type Relation struct {
	Name     string
	Subjects Roster
	// Targets is the roster that targets belong to; empty when they are tags.
	Targets Roster

	forward, reverse affix
	catalog          string    // names the sorted set of known targets, if one is kept
	standings        string    // names the sorted set of targets by number of subjects, if one is kept
	bars             *Relation // an edge here removes and prevents the same edge there
}

type affix struct{ before, after string }

// The relations. BlockedBy mirrors Blocks in the other user's partition, where a follow by that user has to see it.
var (
	Tags      = &Relation{Name: "tags", Subjects: Users, forward: affix{"user:", ":tags"}, reverse: affix{"tag:", ":users"}, catalog: "tags"}
	Likes     = &Relation{Name: "likes", Subjects: Users, Targets: Items, forward: affix{"user:", ":likes"}, reverse: affix{"likers:", ""}, standings: "most-liked"}
	Dismissed = &Relation{Name: "dismissed", Subjects: Users, Targets: Items, forward: affix{"user:", ":dismissed"}, reverse: affix{"dismissers:", ""}}
	Follows   = &Relation{Name: "follows", Subjects: Users, Targets: Users, forward: affix{"user:", ":following"}, reverse: affix{"followers:", ""}, standings: "most-followed"}
	Blocks    = &Relation{Name: "blocks", Subjects: Users, Targets: Users, forward: affix{"user:", ":blocks"}, reverse: affix{"blockers:", ""}, bars: Follows}
	BlockedBy = &Relation{Name: "blocked-by", Subjects: Users, Targets: Users, forward: affix{"user:", ":blockedby"}, reverse: affix{"blocked:", ""}, bars: Follows}
	ItemTags  = &Relation{Name: "item-tags", Subjects: Items, forward: affix{"item:", ":tags"}, reverse: affix{"itemtag:", ":items"}, catalog: "itemtags"}

	// Relations lists them all, each before any that it bars.
	Relations = []*Relation{Tags, Likes, Dismissed, Blocks, BlockedBy, Follows, ItemTags}
)

func newKeys(prefix string, partitions int) Keys {
	k := Keys{prefix: prefix + ":", heads: make([]string, partitions)}
	for p := range k.heads {
		k.heads[p] = k.prefix + "{" + strconv.Itoa(p) + "}:"
	}
	return k
}

// Partitions returns the number of partitions.
func (k Keys) Partitions() int { return len(k.heads) }

// PartitionOf returns the partition of a user, item or address. The hash is part of the stored format.
func (k Keys) PartitionOf(id string) int {
	if len(k.heads) == 1 {
		return 0
	}
	return int(xxhash.Sum64String(id) % uint64(len(k.heads)))
}

// Across returns the key that build gives for each partition.
func (k Keys) Across(build func(partition int) string) []string {
	keys := make([]string, len(k.heads))
	for p := range keys {
		keys[p] = build(p)
	}
	return keys
}

// Roster is the set of a partition's users or items.
func (k Keys) Roster(roster Roster, partition int) string { return k.heads[partition] + string(roster) }

// RosterOf returns the builder of a roster's sets, as Scatter and Holds take it.
func (k Keys) RosterOf(roster Roster) func(partition int) string {
	return func(partition int) string { return k.Roster(roster, partition) }
}

// Rosters is Roster for every partition.
func (k Keys) Rosters(roster Roster) []string { return k.Across(k.RosterOf(roster)) }

// Forwards is Forward for each subject.
func (k Keys) Forwards(rel *Relation, subjects []string) []string {
	keys := make([]string, len(subjects))
	for i, subject := range subjects {
		keys[i] = k.Forward(rel, subject)
	}
	return keys
}

// Forward is the set of a subject's targets, such as a user's tags.
func (k Keys) Forward(rel *Relation, subject string) string {
	return k.forwardIn(rel, k.PartitionOf(subject), subject)
}

func (k Keys) forwardIn(rel *Relation, partition int, subject string) string {
	return k.heads[partition] + rel.forward.before + subject + rel.forward.after
}

// Reverse is the set of a partition's subjects that have the target, such as a tag's users.
func (k Keys) Reverse(rel *Relation, partition int, target string) string {
	return k.heads[partition] + rel.reverse.before + target + rel.reverse.after
}

// Reverses is Reverse for every partition.
func (k Keys) Reverses(rel *Relation, target string) []string {
	return k.Across(func(p int) string { return k.Reverse(rel, p, target) })
}

// Catalog is the sorted set, all scores 0, of the tags that a partition has
// seen. A tag is known when any partition's catalog has it.
func (k Keys) Catalog(rel *Relation, partition int) string { return k.heads[partition] + rel.catalog }

// Standings is the sorted set of the targets that a partition's subjects have,
// each scored minus its number of subjects: the most popular come first, and
// ties in order of id. It is derived, and Apply keeps it.
func (k Keys) Standings(rel *Relation, partition int) string {
	return k.heads[partition] + rel.standings
}

// Split is one partition's share of a set, sorted set or hash whose members
// (or fields) are each placed by PartitionOf. The name starts with a fixed word.
func (k Keys) Split(partition int, name string) string { return k.heads[partition] + "split:" + name }

// Temp is a key that no backup holds: scratch inside one script, or a set with an expiry.
func (k Keys) Temp(partition int, name string) string { return k.heads[partition] + "tmp:" + name }

// marker is a key that shows that a partition on a cluster has not been lost.
func (k Keys) marker(partition int) string { return k.heads[partition] + markerName }

const markerName = "present"

// Meta is a key of the whole store, such as the saved segments. All share one hash tag.
func (k Keys) Meta(name string) string { return k.prefix + "{meta}:" + name }

// Group is a key of one thing that has a hash tag of its own, such as a
// lottery. Here and in Meta, a name that starts with "tmp:" is temporary.
func (k Keys) Group(kind, id, name string) string {
	return k.prefix + "{" + kind + ":" + url.QueryEscape(id) + "}:" + name
}

// Global is the Meta or Group key with a parsed name.
func (k Keys) Global(name string) string { return k.prefix + name }

// Placement says which builder made a key.
type Placement int

// The placements. Foreign is a key that no builder makes; Global covers Meta and Group.
const (
	Foreign Placement = iota
	RosterKey
	ForwardKey
	ReverseKey
	CatalogKey
	SplitKey
	TempKey
	GlobalKey
	StandingsKey
	MarkerKey
)

// Key is a parsed key.
type Key struct {
	Full      string
	Placement Placement
	Partition int
	Relation  *Relation
	// Name is the roster, the subject, the target, the split name,
	// or for a global key all that follows the prefix.
	Name string
}

// Parse is the inverse of the builders.
func (k Keys) Parse(full string) Key {
	key := Key{Full: full}
	local, ours := strings.CutPrefix(full, k.prefix)
	tag, rest, tagged := strings.Cut(local, "}:")
	if !ours || !tagged || !strings.HasPrefix(tag, "{") {
		return key
	}
	if strings.HasPrefix(rest, "tmp:") {
		key.Placement = TempKey
		return key
	}
	partition, err := strconv.Atoi(tag[1:])
	if err != nil {
		key.Placement, key.Name = GlobalKey, local
	} else if partition >= 0 && partition < len(k.heads) {
		key.Partition = partition
		key.Placement, key.Relation, key.Name = parseInPartition(rest)
	}
	return key
}

func parseInPartition(rest string) (Placement, *Relation, string) {
	for _, rel := range Relations {
		if subject, ok := rel.forward.strip(rest); ok {
			return ForwardKey, rel, subject
		}
		if target, ok := rel.reverse.strip(rest); ok {
			return ReverseKey, rel, target
		}
		if rel.catalog != "" && rest == rel.catalog {
			return CatalogKey, rel, ""
		}
		if rel.standings != "" && rest == rel.standings {
			return StandingsKey, rel, ""
		}
	}
	if name, ok := strings.CutPrefix(rest, "split:"); ok {
		return SplitKey, nil, name
	}
	if rest == string(Users) || rest == string(Items) {
		return RosterKey, nil, rest
	}
	if rest == markerName {
		return MarkerKey, nil, ""
	}
	return Foreign, nil, ""
}

func (a affix) strip(text string) (string, bool) {
	text, ok := strings.CutPrefix(text, a.before)
	if !ok {
		return "", false
	}
	return strings.CutSuffix(text, a.after)
}
