package command

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// redisVersion is the release whose behaviour the engine follows.
const redisVersion = "7.0.15"

type infoSection struct {
	title  string
	fields []any // names and values in turn
}

func info(c *call) error {
	var text strings.Builder
	for _, section := range c.server.infoSections() {
		wanted := func(arg []byte) bool {
			return slices.Contains([]string{strings.ToLower(section.title), "all", "default", "everything"}, lower(arg))
		}
		if len(c.args) > 1 && !slices.ContainsFunc(c.args[1:], wanted) {
			continue
		}
		if text.Len() > 0 {
			text.WriteString("\r\n")
		}
		fmt.Fprintf(&text, "# %s\r\n", section.title)
		for field := range slices.Chunk(section.fields, 2) {
			fmt.Fprintf(&text, "%s:%v\r\n", field[0], field[1])
		}
	}
	c.w.Verbatim("txt", text.String())
	return nil
}

func (s *Server) infoSections() []infoSection {
	stats, used, storage := s.config.DB.Stats(), s.config.DB.Memory(), s.config.Storage.Status()
	digit, outcome := map[bool]int{true: 1}, map[bool]string{false: "ok", true: "err"}
	s.sessionsMu.Lock()
	clients := len(s.sessions)
	s.sessionsMu.Unlock()

	memory := []any{
		"used_memory", used, "used_memory_human", humanize.IBytes(uint64(used)),
		"maxmemory", s.config.MaxMemory, "maxmemory_policy", "noeviction", "interned_members", stats.Members,
	}
	if resident, ok := residentMemory(); ok {
		memory = append(memory, "used_memory_rss", resident)
	}
	var databases []any
	if stats.Keys > 0 {
		databases = []any{"db0", fmt.Sprintf("keys=%d,expires=%d,avg_ttl=0", stats.Keys, stats.Expiring)}
	}
	return []infoSection{
		{"Server", []any{
			"redis_version", redisVersion, "server_name", "venn", "redis_mode", "standalone", "os", runtime.GOOS,
			"run_id", s.runID, "arch_bits", strconv.IntSize, "process_id", os.Getpid(), "uptime_in_seconds", int(time.Since(s.started).Seconds()),
		}},
		{"Clients", []any{"connected_clients", clients, "maxclients", s.config.MaxClients, "blocked_clients", 0}},
		{"Memory", memory},
		{"Persistence", []any{
			"loading", 0, "rdb_bgsave_in_progress", digit[storage.Saving], "rdb_last_save_time", storage.LastSave.Unix(),
			"rdb_last_bgsave_status", outcome[storage.SaveFailed], "aof_enabled", digit[storage.Fsync != ""],
			"aof_rewrite_in_progress", digit[storage.Saving], "aof_last_write_status", outcome[s.config.Storage.Err() != nil],
			"aof_current_size", storage.SnapshotSize + storage.LogSize, "aof_base_size", storage.SnapshotSize,
		}},
		{"Stats", []any{"total_connections_received", s.lastID.Load(), "total_commands_processed", s.executed, "evicted_keys", 0}},
		{"Replication", []any{"role", "master", "connected_slaves", 0}},
		{"Cluster", []any{"cluster_enabled", 0}},
		{"Keyspace", databases},
	}
}

// residentMemory is known only on systems with /proc.
func residentMemory() (bytes int, ok bool) {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, false
	}
	var total, resident int
	_, err = fmt.Sscan(string(statm), &total, &resident)
	return resident * os.Getpagesize(), err == nil
}
