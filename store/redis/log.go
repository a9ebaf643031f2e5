package redis

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// go-redis has one logger for the whole process, so ours is global too.
var clientLog logBridge

// LogTo sends go-redis's own messages to log, or with nil nowhere, in place of standard error.
func LogTo(log *slog.Logger) {
	clientLog.log.Store(log)
	clientLog.install.Do(func() { redis.SetLogger(&clientLog) })
}

type logBridge struct {
	install sync.Once
	log     atomic.Pointer[slog.Logger]
}

// Printf logs below Warn, because a failure that matters also reaches a caller as an error.
func (b *logBridge) Printf(ctx context.Context, format string, args ...any) {
	if log := b.log.Load(); log != nil {
		log.InfoContext(ctx, "redis client", "detail", fmt.Sprintf(format, args...))
	}
}
