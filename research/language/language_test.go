package language_test

import (
	"testing"

	"dossier/research/language"
)

func TestOnlyClearlyForeignTextIsInTheWrongLanguage(t *testing.T) {
	const english, german = "The barrage is one of the oldest and it still runs today.", "Das Kraftwerk ist eines der ältesten und läuft auch heute noch."
	const japanese = "鳴門の実証機は2021年に稼働した。出力は500キロワットである。"
	for _, c := range []struct {
		text, language string
		want           bool
	}{
		{english, "en", true}, {english, "ja", false}, {english, "de", false}, {english, "ru", false},
		{german, "de", true}, {german, "en", false},
		{japanese, "ja", true}, {japanese, "en", false}, {japanese, "zh", false},
		{"PostgreSQL Streaming Replication では `synchronous_standby_names` を使う。", "ja", true},
		{"PostgreSQL, MySQL, SQLite, Oracle Database", "ja", true},
		{"The word 潮流 is the Japanese for a tidal current.", "en", true},
	} {
		if got := language.Fits(c.text, c.language); got != c.want {
			t.Errorf("language.Fits(%q, %q) = %v", c.text, c.language, got)
		}
	}
}
