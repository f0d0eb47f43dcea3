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
		prefix, header, named := strings.Cut(option, "=")
		if !named || columnNamed(s.Header, option) != noColumn {
			prefix, header = option, option
		}
		column, err := c.name(header, prefix, "%s:… tags")
		if err != nil {
			return nil, err
		}
		column.name += ":"
		c.prefixed = append(c.prefixed, column)
	}
	return c, c.addFlags(r.opts.FlagColumns)
}

// name finds a column and cleans the tag, or start of a tag, that it goes by.
func (c *tagColumns) name(header, name, use string) (column namedColumn, err error) {
	if column.at, err = c.sheet.find(header); err != nil {
		return column, err
	}
	if column.name, err = store.CleanTag(name); err == nil && c.sheet.uses[column.at] == "" {
		c.sheet.uses[column.at] = fmt.Sprintf(use, column.name)
	}
	return column, err
}

func (c *tagColumns) addFlags(headers []string) error {
	for _, header := range headers {
		column, err := c.name(header, header, "the tag %s")
		if err != nil {
			return err
		}
		c.flags = append(c.flags, column)
	}
	return nil
}

// findFlags reads a table with no other tags as having a column for each tag,
// if every column that is left holds only yes and no.
func (c *tagColumns) findFlags() error {
	if c.list != noColumn || len(c.singles)+len(c.flags) > 0 {
		return nil
	}
	var headers []string
	for at, header := range c.sheet.Header {
		if c.sheet.uses[at] != "" || strings.TrimSpace(header) == "" {
			continue
		}
		if slices.ContainsFunc(c.sheet.survey(at), func(cell string) bool { _, ok := table.Flag(cell); return !ok }) {
			return nil
		}
		headers = append(headers, header)
	}
	return c.addFlags(headers)
}

func (c *tagColumns) none() bool {
	return c.list == noColumn && len(c.singles)+len(c.flags)+len(c.prefixed) == 0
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
		value, err := c.sheet.ID(row.Cells[column.at])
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
