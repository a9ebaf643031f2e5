package redis

import (
	"context"
	"fmt"
	"strings"
)

// Warnings lists the server's settings that can lose work. It asks INFO,
// because managed services refuse CONFIG.
func (s *Store) Warnings(ctx context.Context) (warnings []string) {
	info := s.client.InfoMap(ctx)
	switch info.Item("Persistence", "aof_enabled") {
	case "0":
		warnings = append(warnings, "Redis has no append-only file, so a crash loses every run and report since its last snapshot: "+
			"set appendonly yes, or on a managed service turn on persistence or a replica.")
	case "":
		warnings = append(warnings, "Redis does not say whether it saves its data: check that appendonly is yes.")
	}
	policy := info.Item("Memory", "maxmemory_policy")
	switch {
	case policy == "":
		warnings = append(warnings, "Redis does not say whether it evicts keys: check that maxmemory-policy is noeviction.")
	case policy == "noeviction" || info.Item("Memory", "maxmemory") == "0":
	case strings.HasPrefix(policy, "volatile-"):
		warnings = append(warnings, fmt.Sprintf("When its memory is full, Redis (%s) may drop the counters behind the daily caps: "+
			"set maxmemory-policy noeviction.", policy))
	default:
		warnings = append(warnings, fmt.Sprintf("When its memory is full, Redis (%s) drops runs and reports: "+
			"set maxmemory-policy noeviction.", policy))
	}
	return warnings
}
