package crashtest

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"dossier/store"
)

func sqliteOf(t *testing.T, cfg store.Config) *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(cfg.DataDir, store.FileName))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func redisOf(t *testing.T, cfg store.Config) *redis.Client {
	options, err := redis.ParseURL(cfg.RedisURL)
	must(t, err)
	client := redis.NewClient(options)
	t.Cleanup(func() { must(t, client.Close()) })
	return client
}

// dumpSQLite returns statements that make the file again, without what expires.
func dumpSQLite(t *testing.T, cfg store.Config) []byte {
	db := sqliteOf(t, cfg)
	column := func(query string) (values []string) {
		var list string
		must(t, db.QueryRowContext(t.Context(), "WITH q(v) AS ("+query+") SELECT json_group_array(v) FROM q").Scan(&list))
		must(t, json.Unmarshal([]byte(list), &values))
		return values
	}
	statements := column("SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%'")
	for _, table := range column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('commons', 'sqlite_sequence')") {
		literals := column(`SELECT printf('iif(typeof(%s) = ''blob'',
			''CAST('' || quote(CAST(%s AS TEXT)) || '' AS BLOB)'', quote(%s))', name, name, name)
			FROM pragma_table_info('` + table + "')")
		values := strings.Join(literals, " || ', ' || ")
		statements = append(statements, column(fmt.Sprintf("SELECT 'INSERT INTO %[1]s VALUES (' || %s || ')' FROM %[1]s", table, values))...)
	}
	statements = append(statements, column("SELECT 'PRAGMA user_version = ' || user_version FROM pragma_user_version")...)
	return fmt.Appendf(nil, "BEGIN;\n%s;\nCOMMIT;\n", strings.Join(statements, ";\n"))
}

// dumpRedis returns commands, a JSON array to a line, that make the keys again, without those that expire.
func dumpRedis(t *testing.T, cfg store.Config) []byte {
	client := redisOf(t, cfg)
	ctx := t.Context()
	var dump bytes.Buffer
	for _, key := range slices.Sorted(slices.Values(client.Keys(ctx, "*").Val())) {
		if client.TTL(ctx, key).Val() != -1 {
			continue
		}
		// each writes one command for every n values that read gives.
		each := func(command string, n int, read *redis.Cmd) {
			values, err := read.StringSlice()
			must(t, err)
			for chunk := range slices.Chunk(values, n) {
				if command == "ZADD" {
					slices.Reverse(chunk)
				}
				must(t, json.NewEncoder(&dump).Encode(append([]string{command, key}, chunk...)))
			}
		}
		flat := func(args ...any) *redis.Cmd { return client.Eval(ctx, "return redis.call(unpack(ARGV))", nil, args...) }
		switch client.Type(ctx, key).Val() {
		case "string":
			each("SET", 1, flat("MGET", key))
		case "list":
			each("RPUSH", 1, flat("LRANGE", key, 0, -1))
		case "set":
			each("SADD", 1, flat("SMEMBERS", key))
		case "hash":
			each("HSET", 2, flat("HGETALL", key))
		case "zset":
			each("ZADD", 2, flat("ZRANGE", key, 0, -1, "WITHSCORES"))
		case "stream":
			for _, entry := range client.XRange(ctx, key, "-", "+").Val() {
				must(t, json.NewEncoder(&dump).Encode([]any{"XADD", key, entry.ID, "run", entry.Values["run"]}))
			}
		}
	}
	return dump.Bytes()
}

func restore(t *testing.T, cfg store.Config, dump []byte) {
	if cfg.RedisURL == "" {
		_, err := sqliteOf(t, cfg).ExecContext(t.Context(), string(dump))
		must(t, err)
		return
	}
	client := redisOf(t, cfg)
	for line := range bytes.Lines(dump) {
		var command []any
		must(t, json.Unmarshal(line, &command))
		must(t, client.Do(t.Context(), command...).Err())
	}
}
