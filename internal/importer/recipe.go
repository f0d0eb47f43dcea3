package importer

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/table"
	"github.com/vennkit/venn/tagging"
)

// keysPerRead is how many sets are asked for in one round trip.
const keysPerRead = 1000

// Recipe says where an existing Redis keeps tags as plain sets.
type Recipe struct {
	URL string
	// UserKey names the set of a user's tags; the default is user:ID:tags.
	UserKey string
	// TagKey names the set of a tag's users; the default is TAG:users. A member
	// is an id, alone or after what comes before ID in UserKey.
	TagKey string
}

// A keyPattern is a key with one part that varies.
type keyPattern struct{ before, after string }

func parseKeyPattern(flag, pattern, placeholder string) (keyPattern, error) {
	if strings.Count(pattern, placeholder) != 1 || pattern == placeholder {
		return keyPattern{}, fault.Invalid("%s must hold %s once, with some fixed text around it; %q does not", flag, placeholder, pattern)
	}
	before, after, _ := strings.Cut(pattern, placeholder)
	return keyPattern{before, after}, nil
}

func (p keyPattern) match(key string) (string, bool) {
	rest, starts := strings.CutPrefix(key, p.before)
	part, ends := strings.CutSuffix(rest, p.after)
	return part, starts && ends
}

// vennKey matches the keys of a Venn store under any prefix, which TAG:users would otherwise take in.
var vennKey = regexp.MustCompile(`:\{\d+\}:(users$|tag:|user:|itemtag:|likers:|dismissers:|followers:|blockers:|blocked:|split:|tmp:)`)

// adoption reads the plain recipe.
type adoption struct {
	userLoader
	userKey, tagKey keyPattern
	// pairs has a record for each tag of each user in each direction.
	pairs spool
}

// CheckRecipe is Check for the tags in an existing Redis, which it only reads. A
// tag that just one direction records is imported and reported.
func CheckRecipe(ctx context.Context, recipe Recipe, opts Options) (*Checked, error) {
	a := &adoption{userLoader: userLoader{run: newRun("redis", opts)}}
	defer a.pairs.close()
	if err := a.read(ctx, recipe); err != nil {
		a.close()
		return nil, err
	}
	return &Checked{a.run, &a.userLoader}, nil
}

func (a *adoption) read(ctx context.Context, recipe Recipe) (err error) {
	if a.userKey, err = parseKeyPattern("--user-key", cmp.Or(recipe.UserKey, "user:ID:tags"), "ID"); err != nil {
		return err
	}
	if a.tagKey, err = parseKeyPattern("--tag-key", cmp.Or(recipe.TagKey, "TAG:users"), "TAG"); err != nil {
		return err
	}
	a.begin(Checking, 0)
	err = store.EachForeignNode(ctx, recipe.URL, a.readNode)
	if err = cmp.Or(err, a.pairs.err); err != nil {
		return err
	}
	if a.report.Rows == 0 {
		return fault.NotFound("that Redis has no set named like %sID%s or %sTAG%s; give the patterns with --user-key and --tag-key",
			a.userKey.before, a.userKey.after, a.tagKey.before, a.tagKey.after)
	}
	return a.compareDirections()
}

func (a *adoption) readNode(ctx context.Context, node *redis.Client) error {
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		keys, next, err := node.ScanType(ctx, cursor, "", keysPerRead, "set").Result()
		if err != nil {
			return err
		}
		pipe, firsts := node.Pipeline(), map[string]*redis.ScanCmd{}
		for _, key := range keys {
			_, ofUser := a.userKey.match(key)
			if _, ofTag := a.tagKey.match(key); (ofUser || ofTag) && !vennKey.MatchString(key) {
				firsts[key] = pipe.SScan(ctx, key, 0, "", keysPerRead)
			}
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return err
		}
		for key, first := range firsts {
			if err := a.readSet(ctx, node, key, first); err != nil {
				return err
			}
		}
		cursor = next
	}
	return nil
}

func (a *adoption) readSet(ctx context.Context, node *redis.Client, key string, page *redis.ScanCmd) error {
	for {
		members, cursor, err := page.Result()
		if err != nil {
			return err
		}
		for _, member := range members {
			a.report.Rows++
			if err := a.takeMember(key, member); err != nil {
				if err := a.reject(key, 0, &table.Error{File: "the set " + key, Cause: err.Error(), RowOnly: true}); err != nil {
					return err
				}
			}
		}
		if a.advance(int64(len(members))); cursor == 0 {
			return nil
		}
		page = node.SScan(ctx, key, cursor, "", 10*keysPerRead)
	}
}

func (a *adoption) takeMember(key, member string) (err error) {
	user, ofUser := a.userKey.match(key)
	tag, direction := member, forwardSet
	if !ofUser {
		tag, _ = a.tagKey.match(key)
		user, direction = strings.TrimPrefix(member, a.userKey.before), reverseSet
	}
	if user, err = store.CleanID(user); err != nil {
		return err
	}
	if tag, err = a.cleanTag(tag); err == nil {
		a.pairs.add(user, record{role: direction, name: tag})
	}
	return err
}

func (a *adoption) compareDirections() error {
	for part := range a.pairs.parts() {
		groups, err := part.read()
		if err != nil {
			return err
		}
		for _, g := range groups {
			var forward, reverse []string
			for _, r := range g.records {
				if r.role == forwardSet {
					forward = append(forward, r.name)
				} else {
					reverse = append(reverse, r.name)
				}
			}
			forward, reverse = distinct(forward), distinct(reverse)
			for _, tag := range without(forward, reverse) {
				a.conflict("the two directions disagree: only the user's set has the tag", "user %s, tag %s", g.key, tag)
			}
			missing := without(reverse, forward)
			for _, tag := range missing {
				a.conflict("the two directions disagree: only the tag's set has the user", "user %s, tag %s", g.key, tag)
			}
			tags := append(forward, missing...)
			a.filePerson(g.key, record{values: tags}, slices.Contains(tags, tagging.Unsubscribed))
		}
	}
	return cmp.Or(a.subjects.err, a.addresses.err)
}
