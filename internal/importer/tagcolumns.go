package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/internal/table"
)

// tagColumns are the columns of a sheet that give tags.
type tagColumns struct {
	*run
	sheet     *sheet
	list      int
	separator string
	singles   []int
	flags     []namedColumn // name is the tag
	prefixed  []namedColumn // name is the prefix, with its colon
	scratch   []string
}

type namedColumn struct {
	at   int
	name string
}

func (r *run) tagColumns(s *sheet) (*tagColumns, error) {
	c := &tagColumns{run: r, sheet: s, list: s.column("tags"), separator: r.opts.TagSeparator}
	if c.list != noColumn && c.separator == "" {
		c.separator = table.ListSeparator(s.survey(c.list)...)
	}
	// Tag 1, Tag 2 and so on join in only where a column called Tag would be read.
	_, hasTagField := kinds[r.report.Kind].match([]string{"tag"}, r.opts)["tag"]
	for at, header := range s.Header {
		numbered := strings.TrimRight(table.Key(header), "0123456789") == "tag"
		if s.uses[at] == "tag" || s.uses[at] == "" && numbered && hasTagField {
			c.singles, s.uses[at] = append(c.singles, at), "tag"
		}
	}
	for _, option := range r.opts.TagFrom {
		if err := c.addPrefixed(option); err != nil {
			return nil, err
		}
	}
	if slices.Equal(r.opts.FlagColumns, []string{none}) {
		return c, nil
	}
	return c, c.addFlags(r.opts.FlagColumns)
}

// addPrefixed takes one --tag-from. Only some of an import's tables need have its column.
func (c *tagColumns) addPrefixed(option string) error {
	prefix, header, named := strings.Cut(option, "=")
	if !named || c.sheet.has(option) {
		prefix, header = option, option
	}
	at, missing := c.sheet.find(header)
	if _, met := c.tagFromMissing[option]; !met || missing == nil {
		c.tagFromMissing[option] = missing
	}
	prefix, err := store.CleanTag(prefix)
	c.sheet.use(at, prefix+":… tags")
	c.prefixed = append(c.prefixed, namedColumn{at, prefix + ":"})
	return err
}

// checkTagFrom refuses a --tag-from whose column no table had.
func (r *run) checkTagFrom() error {
	for _, option := range r.opts.TagFrom {
		if err := r.tagFromMissing[option]; err != nil {
			return err
		}
	}
	return nil
}

func (c *tagColumns) addFlags(headers []string) error {
	for _, header := range headers {
		at, err := c.sheet.find(header)
		if err != nil {
			return err
		}
		tag, err := store.CleanTag(header)
		if err != nil {
			return err
		}
		c.sheet.use(at, "the tag "+tag)
		c.flags = append(c.flags, namedColumn{at, tag})
	}
	return nil
}

// findFlags reads a table with no other tags as having a column for each tag:
// those of the columns left over that hold only yes and no.
func (c *tagColumns) findFlags() error {
	if c.list != noColumn || len(c.singles)+len(c.opts.FlagColumns) > 0 {
		return nil
	}
	var flags, blank []string
	others := false
	for at, header := range c.sheet.Header {
		if c.sheet.uses[at] != "" || strings.TrimSpace(header) == "" {
			continue
		}
		switch cells := c.sheet.survey(at); {
		case len(cells) == 0:
			blank = append(blank, header)
		case slices.ContainsFunc(cells, func(cell string) bool { _, ok := table.Flag(cell); return !ok }):
			others = true
		default:
			flags = append(flags, header)
		}
	}
	// Among nothing but flags, a column that is blank so far is a rare tag.
	if len(flags) > 0 && !others {
		flags = append(flags, blank...)
	}
	return c.addFlags(flags)
}

func (c *tagColumns) empty() bool {
	return c.list == noColumn && len(c.singles)+len(c.flags) == 0 &&
		!slices.ContainsFunc(c.prefixed, func(column namedColumn) bool { return column.at != noColumn })
}

// tags returns a row's tags in a slice that the next call reuses.
func (c *tagColumns) tags(row table.Row) ([]string, error) {
	s := c.sheet
	tags, err := table.AppendList(c.scratch[:0], s.text(row, c.list), c.separator)
	for i := 0; i < len(tags) && err == nil; i++ {
		tags[i], err = c.cleanTag(tags[i])
	}
	if err != nil {
		return nil, s.blame(c.list, err)
	}
	for _, at := range c.singles {
		if cell := s.text(row, at); cell != "" {
			tag, err := c.cleanTag(cell)
			if err != nil {
				return nil, s.blame(at, err)
			}
			tags = append(tags, tag)
		}
	}
	for _, column := range c.flags {
		cell := s.text(row, column.at)
		if yes, ok := table.Flag(cell); yes {
			tags = append(tags, column.name)
		} else if !ok && cell != "" {
			return nil, s.blame(column.at, fmt.Errorf("%.60q is neither yes nor no", cell))
		}
	}
	c.scratch = tags
	return tags, nil
}

// sets returns the tags that a row's --tag-from columns give, one for each
// column; "" where the cell is empty.
func (c *tagColumns) sets(row table.Row) ([]string, error) {
	if len(c.prefixed) == 0 {
		return nil, nil
	}
	tags := make([]string, len(c.prefixed))
	for i, column := range c.prefixed {
		if c.sheet.text(row, column.at) == "" {
			continue
		}
		value, err := c.sheet.Code(row.Cells[column.at])
		if err == nil {
			tags[i], err = c.cleanTag(column.name + value)
		}
		if err != nil {
			return nil, c.sheet.blame(column.at, err)
		}
	}
	return tags, nil
}

// prefixes returns the prefix of each place in what sets returns.
func (c *tagColumns) prefixes() []string {
	var prefixes []string
	for _, column := range c.prefixed {
		prefixes = append(prefixes, column.name)
	}
	return prefixes
}
