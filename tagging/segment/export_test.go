package segment

import "time"

// SetPatience changes how long a script runs before its query is cut into slices.
func SetPatience(s *Service, patience time.Duration) { s.patience = patience }
