package store

import (
	"cmp"
	"context"
	"strconv"
	"strings"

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

