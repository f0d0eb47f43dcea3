package store

import (
	"cmp"
	"context"
	_ "embed"
	"strconv"
	"strings"

	"github.com/vennkit/venn/internal/fault"
)

const (
	// FormatVersion is the version of the key layout.
	FormatVersion = 1
	// MaxPartitions is the most partitions a store can have.
	MaxPartitions = 4096

	defaultPrefix    = "venn"
	serverPartitions = 64
)

//go:embed format.lua
var formatSource string
var formatScript = NewScript(formatSource)

func (s *Store) loadFormat(ctx context.Context, opts Options, bundled bool) error {
	prefix := cmp.Or(strings.TrimSuffix(opts.Prefix, ":"), defaultPrefix)
	if strings.ContainsAny(prefix, "{}*?[]\\ ") {
		return fault.Invalid(`the key prefix %q may not hold a space or any of {}*?[]\`, prefix)
	}
	if opts.Partitions < 0 || opts.Partitions > MaxPartitions {
		return fault.Invalid("a store has 1 to %d partitions, not %d", MaxPartitions, opts.Partitions)
	}
	create := cmp.Or(opts.Partitions, serverPartitions)
	if bundled {
		create = cmp.Or(opts.Partitions, 1)
	}
	if opts.MustExist {
		create = 0
	}
	record, err := s.Run(ctx, formatScript, []string{newKeys(prefix, 0).Meta("format")}, FormatVersion, create).StringSlice()
	if err != nil {
		return err
	}
	if len(record) == 0 {
		return fault.NotFound("there is no store under the key prefix %q; import a file or run `venn serve` to create one", prefix)
	}
	if record[0] != strconv.Itoa(FormatVersion) {
		return fault.Conflict("the store has format version %s and this build reads version %d; use a newer venn", record[0], FormatVersion)
	}
	partitions, err := strconv.Atoi(record[1])
	if err != nil || partitions < 1 || partitions > MaxPartitions {
		return fault.Conflict("the store's format record is damaged: %q partitions", record[1])
	}
	if opts.Partitions != 0 && opts.Partitions != partitions {
		return fault.Conflict("the store has %d partitions, not %d; back it up and restore it to change the number", partitions, opts.Partitions)
	}
	s.Keys = newKeys(prefix, partitions)
	return nil
}
