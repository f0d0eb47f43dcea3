package store

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"github.com/vennkit/venn/internal/fault"
)

const (
	// formatVersion is the version of the key layout.
	formatVersion = 1
	maxPartitions = 4096

	defaultPrefix    = "venn"
	serverPartitions = 64
)

// The fields of the format record.
const (
	versionField    = "version"
	partitionsField = "partitions"
	// restoringField is there from the start of a restore until its end.
	restoringField = "restoring"
	// markedField is there once every partition on a cluster has its marker.
	markedField = "marked"
)

//go:embed format.lua
var formatSource string
var formatScript = NewScript(formatSource)

func (k Keys) formatKey() string { return k.Meta("format") }

func (s *Store) loadFormat(ctx context.Context, opts Options) error {
	prefix := cmp.Or(strings.TrimSuffix(opts.Prefix, ":"), defaultPrefix)
	if strings.ContainsAny(prefix, "{}*?[]\\ ") {
		return fault.Invalid(`the key prefix %q may not hold a space or any of {}*?[]\`, prefix)
	}
	if opts.Partitions < 0 || opts.Partitions > maxPartitions {
		return fault.Invalid("a store has 1 to %d partitions, not %d", maxPartitions, opts.Partitions)
	}
	usual := serverPartitions
	if s.bundled {
		usual = 1
	}
	s.Keys = newKeys(prefix, cmp.Or(opts.Partitions, usual))
	record, marked, err := s.survey(ctx)
	switch {
	case err != nil:
		return err
	case len(record) > 0:
	case marked > 0:
		return errRecordLost
	case opts.MustExist:
		return fault.NotFound("there is no store under the key prefix %q; import a file or run `venn serve` to create one", prefix)
	default:
		if record, err = s.create(ctx, opts.Restoring); err != nil {
			return err
		}
	}
	partitions, err := partitionsIn(record)
	if err != nil {
		return err
	}
	if opts.Partitions != 0 && opts.Partitions != partitions {
		return fault.Conflict("the store has %d partitions, not %d; back it up and restore it to change the number", partitions, opts.Partitions)
	}
	s.Keys = newKeys(prefix, partitions)
	if record[markedField] == "" || opts.AcceptLoss {
		if err := s.mark(ctx); err != nil {
			return err
		}
	}
	if opts.Restoring {
		return nil
	}
	return s.Verify(ctx)
}

// create writes the format record unless another process just has, and returns the record that stands.
func (s *Store) create(ctx context.Context, restoring bool) (map[string]string, error) {
	fields := []any{versionField, formatVersion, partitionsField, s.Partitions()}
	if restoring {
		fields = append(fields, restoringField, restoreClaimed)
	}
	pairs, err := s.Run(ctx, formatScript, []string{s.formatKey()}, fields...).StringSlice()
	record := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		record[pair[0]] = pair[1]
	}
	return record, err
}

func partitionsIn(record map[string]string) (int, error) {
	if version := record[versionField]; version != strconv.Itoa(formatVersion) {
		return 0, fault.Conflict("the store has format version %s and this build reads version %d; use a newer venn", version, formatVersion)
	}
	partitions, err := strconv.Atoi(record[partitionsField])
	if err != nil || partitions < 1 || partitions > maxPartitions {
		return 0, fault.Conflict("the store's format record is damaged: %q partitions", record[partitionsField])
	}
	return partitions, nil
}
