package command

const (
	// A longer command has enough names to prefetch its own.
	maxPrefetchedArgs = 12
	// More of a script's keys would push the first out of the cache before their use.
	maxPrefetchedKeys = 8192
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
		var ownKeys, rest [][]byte
		if cmd.has(onSet) {
			ownKeys, rest = args[1:2], args[2:]
		} else if cmd.keys != scriptKeys {
			break
		} else if ownKeys, rest, err = scriptArguments(args); err != nil {
			break
		}
		keys, members = append(keys, ownKeys...), append(members, rest...)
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
