package store

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/fault"
)

// oldestRedis is the first major version with SINTERCARD. Valkey and the bundled engine report at least this.
const oldestRedis = 7

// serverInfo is a server's reply to INFO, by field.
type serverInfo map[string]string

func readInfo(ctx context.Context, node *redis.Client) (serverInfo, error) {
	sections, err := node.InfoMap(ctx).Result()
	info := serverInfo{}
	for _, section := range sections {
		for field, value := range section {
			info[field] = value
		}
	}
	return info, err
}

func (i serverInfo) clustered() bool { return i["cluster_enabled"] == "1" }

func (i serverInfo) bundled() bool { return i["server_name"] == "venn" }

// vet refuses a server that cannot hold a store safely.
func (i serverInfo) vet(addr string) error {
	version, policy := i["redis_version"], i["maxmemory_policy"]
	first, _, _ := strings.Cut(version, ".")
	if major, err := strconv.Atoi(first); err == nil && major < oldestRedis {
		return fault.Invalid("%s runs Redis %s; Venn needs Redis %d or later, or Valkey", addr, version, oldestRedis)
	}
	switch {
	case cmp.Or(i["redis_mode"], i["server_mode"]) == "sentinel":
		return fault.Invalid("%s is a Sentinel; add ?master_name=NAME to the URL", addr)
	case i["role"] == "slave" && !i.clustered():
		return fault.Invalid("%s is a replica of %s:%s; give the primary's address", addr, i["master_host"], i["master_port"])
	case policy != "" && policy != "noeviction":
		// The volatile policies would drop leases and frozen audiences.
		return fault.Invalid("%s has maxmemory-policy %s, whose eviction could drop Venn's keys; set it to noeviction", addr, policy)
	}
	return nil
}

// vetCluster vets every primary, and every replica that answers, since it may become one.
func vetCluster(ctx context.Context, cluster *redis.ClusterClient) error {
	return markOutage(cluster.ForEachShard(ctx, func(ctx context.Context, node *redis.Client) error {
		info, err := readInfo(ctx, node)
		if err != nil {
			return nil // a cluster serves with a node down, and calls that need this one will say so
		}
		return info.vet(node.Options().Addr)
	}))
}

// warnOfNoLog names the primaries that would lose acknowledged writes in a crash.
func (s *Store) warnOfNoLog(ctx context.Context) {
	// A primary that does not answer is reported by the calls that need it.
	addrs, _ := fromPrimaries(ctx, s, func(ctx context.Context, node *redis.Client) (string, error) {
		if info, _ := readInfo(ctx, node); info["aof_enabled"] != "0" {
			return "", nil
		}
		return node.Options().Addr, nil
	})
	if addrs = slices.DeleteFunc(addrs, func(addr string) bool { return addr == "" }); len(addrs) > 0 {
		slices.Sort(addrs)
		s.Logger.Warn("Redis has appendonly off, so a crash loses acknowledged writes; set appendonly yes and appendfsync always",
			"servers", strings.Join(addrs, " "))
	}
}

// fromPrimaries returns what ask gets from each server that takes writes, in no order.
func fromPrimaries[T any](ctx context.Context, s *Store, ask func(context.Context, *redis.Client) (T, error)) ([]T, error) {
	var (
		mu      sync.Mutex
		answers []T
	)
	err := eachPrimary(ctx, s.Client, func(ctx context.Context, node *redis.Client) error {
		answer, err := ask(ctx, node)
		mu.Lock()
		defer mu.Unlock()
		answers = append(answers, answer)
		return err
	})
	return answers, markOutage(err)
}

// Layout returns text that changes when a primary restarts or is replaced, or a
// slot moves. A scan that spans such a change can miss keys and members without
// an error, so compare it before and after. It fails while a slot is moving.
func (s *Store) Layout(ctx context.Context) (string, error) {
	parts, err := fromPrimaries(ctx, s, layoutOf)
	slices.Sort(parts)
	return strings.Join(parts, "\n"), err
}

func layoutOf(ctx context.Context, node *redis.Client) (string, error) {
	info, err := readInfo(ctx, node)
	if err != nil || !info.clustered() {
		return info["run_id"], err
	}
	nodes, err := node.ClusterNodes(ctx).Result()
	var slots string
	for line := range strings.Lines(nodes) {
		// Only a node's own line shows the slots it is moving, in brackets after the eighth field.
		if fields := strings.Fields(line); len(fields) > 8 && strings.Contains(fields[2], "myself") {
			slots = strings.Join(fields[8:], " ")
		}
	}
	if strings.Contains(slots, "[") {
		return "", fault.Unavailable("the cluster is moving a slot; try again when it has finished", nil)
	}
	return info["run_id"] + " " + slots, err
}

// RequireLayout fails unless Layout still gives what it gave before.
func (s *Store) RequireLayout(ctx context.Context, before string) error {
	now, err := s.Layout(ctx)
	if err == nil && now != before {
		return fault.Unavailable("a server restarted, failed over or moved a slot meanwhile; try again", nil)
	}
	return err
}

// Status is a store's size and state.
type Status struct {
	Users int64
	// Unfinished counts operations across partitions that are running or waiting to be resumed.
	Unfinished int64
	// MemoryBytes is all that the primaries use, for this store or any other.
	MemoryBytes int64
}

// Status returns figures for monitoring.
func (s *Store) Status(ctx context.Context) (Status, error) {
	users, err := s.Size(ctx, s.Rosters(Users)...)
	if err != nil {
		return Status{}, err
	}
	status := Status{Users: int64(users)}
	if status.Unfinished, err = s.Client.HLen(ctx, s.IntentsKey()).Result(); err != nil {
		return Status{}, err
	}
	infos, err := fromPrimaries(ctx, s, readInfo)
	for _, info := range infos {
		used, _ := strconv.ParseInt(info["used_memory"], 10, 64)
		status.MemoryBytes += used
	}
	return status, err
}
