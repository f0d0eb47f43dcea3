package command

import "github.com/vennkit/venn/internal/engine/resp"

const (
	// A longer command has enough names to prefetch its own.
	maxPrefetchedArgs = 12
	// More of a script's keys would push the first out of the cache before their use.
	maxPrefetchedKeys = 4096
)

// Prefetch speeds up the commands that are about to be executed. It stops at the
// first that is not on a set or a script, so that SCRIPT KILL never waits for the lock.
func (s *Session) Prefetch(pipeline [][][]byte) {
	if len(pipeline) < 2 {
		return
	}
	keys, members := s.upcoming.keys[:0], s.upcoming.members[:0]
	for _, args := range pipeline {
		cmd, err := s.direct.resolve(args)
		if err != nil || len(args) > maxPrefetchedArgs {
			break
		}
		if cmd.has(onSet) {
			keys, members = append(keys, args[1]), append(members, args[2:]...)
		} else if n, ok := scriptKeyCount(cmd, args); ok {
			keys, members = append(keys, args[3:3+n]...), append(members, args[3+n:]...)
		} else {
			break
		}
	}
	if len(keys) > 1 {
		s.lock()
		s.direct.db.PrefetchKeys(keys)
		s.direct.db.PrefetchMembers(members)
	}
	clear(keys)
	clear(members)
	s.upcoming.keys, s.upcoming.members = keys, members
}

func scriptKeyCount(cmd *command, args [][]byte) (int64, bool) {
	if cmd.keys != scriptKeys {
		return 0, false
	}
	n, ok := resp.ParseInt(args[2])
	return n, ok && n >= 0 && n <= int64(len(args)-3)
}
