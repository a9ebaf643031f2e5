package evidence

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestSentencesEndWhereAReaderWouldEndThem(t *testing.T) {
	for _, want := range [][]string{
		{"It rose 3.5 percent. ", "Dr. Ito left the U.S. in May."},
		{"She moved to the U.S. ", "The U.S. Navy hired Hans-J. R. Smith."},
		{"Call `os.Exit(1). Now` or read a[3]. ", "Then stop!"},
		{"Dump the database. ", "pg_dump does that, e.g. nightly."},
		{`He said "stop." `, `"Why?" she asked.`},
		{"It opened in 1966.[1][2] ", "See Fig. 3 and No. 5."},
		{"1. Install it. ", "Open example.com/a.html in Yahoo! mail."},
		{"A heading\r\n", "Its text"},
		{"潮は満ちる。", "彼は「止まれ。待て。」と言った。", "本当か？", "3.5倍だ。"},
		{"「行こう。」", "彼は立った（諸説ある。後述）が、戻った。"},
		{"効率は３．５倍である．", "次に述べる．"},
	} {
		text := strings.Join(want, "")
		for i := range want {
			want[i] = strings.TrimSpace(want[i])
		}
		if got := Sentences(text); !slices.Equal(got, want) {
			t.Errorf("Sentences(%q) = %q", text, got)
		}
	}
}

func TestSpellingsOfAWordGiveTheSameTokens(t *testing.T) {
	for a, b := range map[string]string{
		"The Running turbines": "run TURBINE", "Ōnin café": "onin cafe\u0301", "1,200": "１２００",
		"ﾃﾞｰﾀ　ＳＱＬ": "データ sql", "Go's": "Go’s", "茶道の歴史について": "茶道 歴史",
	} {
		if got, want := Tokens(a), Tokens(b); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("Tokens(%q) = %q, but Tokens(%q) = %q", a, got, b, want)
		}
	}
}

func TestTokensKeepNamesAndFiguresWhole(t *testing.T) {
	want := []string{"pg", "dump", "pg_dump", "3.5", "c++", "it", "量子", "子力", "力学", "茶"}
	if got := Tokens("pg_dump 3.5, in C++ for IT. 量子力学と茶"); !slices.Equal(got, want) {
		t.Errorf("Tokens = %q, want %q", got, want)
	}
	if got := IndexTokens("抹茶"); !slices.Contains(got, "茶") {
		t.Errorf("IndexTokens = %q, which one character cannot find", got)
	}
}

func TestLengthsCountJapaneseByCharacter(t *testing.T) {
	for text, want := range map[string]int{"": 0, "It's a well-known fact — 3.5": 5, "潮力発電です。": 3, "Goの並行性": 3} {
		if got := Words(text); got != want {
			t.Errorf("Words(%q) = %d, want %d", text, got, want)
		}
	}
	for text, least := range map[string]int{"The tide turns twice a day.": 7, "潮は一日に二度満ちる。": 11, "1966-11-26": 10} {
		if got := EstimateTokens(text); got < least || got > 2*least {
			t.Errorf("EstimateTokens(%q) = %d, want %d or a little more", text, got, least)
		}
	}
}

func TestLanguageIsGuessedFromTheScript(t *testing.T) {
	for _, c := range []struct {
		text, code string
		sure       bool
	}{
		{"quantum computing", "en", false}, {"", "en", false}, {"PostgreSQL replication とは", "ja", true},
		{"応仁の乱", "ja", true}, {"量子力学", "ja", false}, {"量子计算的发展", "zh", false}, {"양자 컴퓨터", "ko", true},
		{"The history and global reach of ラーメン", "en", false}, {"квантовый компьютер", "ru", false},
	} {
		if code, sure := GuessLanguage(c.text); code != c.code || sure != c.sure {
			t.Errorf("GuessLanguage(%q) = %s, %t", c.text, code, sure)
		}
	}
}

// solid returns text without its white space.
func solid(text string) string { return strings.Join(strings.FieldsFunc(text, unicode.IsSpace), "") }

func FuzzSentencesLoseNothing(f *testing.F) {
	f.Add("Dr. Ito said \"no.\"[1] Then `a.b`… 「はい。」次。\r\n1. x")
	f.Fuzz(func(t *testing.T, text string) {
		sentences := Sentences(text)
		for _, s := range sentences {
			if s == "" || s != strings.TrimSpace(s) || strings.Contains(s, "\n") || !strings.Contains(text, s) {
				t.Fatalf("%q is not a trimmed piece of one line", s)
			}
		}
		if got := solid(strings.Join(sentences, " ")); utf8.ValidString(text) && got != solid(text) {
			t.Fatalf("the sentences make %q", got)
		}
	})
}

func FuzzTokensAreSingleTerms(f *testing.F) {
	f.Add("C++ pg_dump 1,200.5 ｶﾞｽ 葛\U000e0100城 é \xff")
	f.Fuzz(func(t *testing.T, text string) {
		for _, token := range IndexTokens(text) {
			if token == "" || strings.ContainsAny(token, " \n\"") || !utf8.ValidString(token) {
				t.Fatalf("bad token %q", token)
			}
		}
	})
}
