package research

import (
	"strings"
	"testing"
)

func TestCodeRecognisesOnlyWhatLeavesNoDoubt(t *testing.T) {
	for want, texts := range map[Intent][]string{
		IntentStop: {
			"stop", "please stop now", "stop. Give me what you have", "STOP!!", "Could you cancel this?", "ＳＴＯＰ", "wait, stop stop",
			"止めて", "もうやめてください", "一旦ストップ。今ある分を出して", "調査を中止してください",
			"ugh, wrong topic, kill this", "never mind", "scrap the whole thing", "stpo", "we don't need this anymore, thanks", "stoooop", "🛑",
			"やっぱなしで", "ごめん、間違えた。キャンセルで", "この調査はもうやめていいです", "もう結構です",
		},
		IntentUndo:     {"undo that", "Oops, revert the last change", "元に戻して", "さっきの変更を取り消してください", "put it back"},
		IntentSpending: {"what has this channel spent?", "How much did this cost so far?", "このチャンネルは今月いくら使った？"},
		IntentNothing:  {"great, thanks!", "Thanks! :pray:", "ありがとうございます。", "助かりました🙏"},
		IntentNote:     {"Remember: we are 200 people, in Tokyo and Berlin", "remember that our year ends in March", "覚えておいて：社員は200人です", "拠点は東京だと覚えておいて"},
		"": {
			"", "why did the project stop?", "don't stop", "stop?", "bus stop", "stop using jargon", "cancel culture", "please", "止めてはいけない理由は？",
			"how do I undo a commit", "what did this barrage cost?", "thanks, and what about Norway?", "Remember that we saw a figure?", "great",
			"wrong topic", "kill switch", "end of life", "forget the history section", "契約終了", "もういいかい",
		},
	} {
		for _, text := range texts {
			if got := Recognise(text); got != want {
				t.Errorf("Recognise(%q) = %q, want %q", text, got, want)
			}
		}
	}
}

func TestACapIsToldFromAPrice(t *testing.T) {
	for _, c := range []struct {
		text string
		usd  float64
		rest string
	}{
		{"tidal power, max $0.50", 0.5, "tidal power"},
		{"Max $0.02. Who built it?", 0.02, "Who built it?"},
		{"tidal power max $.50", 0.5, "tidal power"},
		{"Tides (budget $2) in Wales", 2, "Tides in Wales"},
		{"Who built it? Don't spend more than 10 cents.", 0.1, "Who built it?"},
		{"潮力発電について。上限は０．５ドルで", 0.5, "潮力発電について。"},
		{"予算50セント、潮力発電", 0.5, "潮力発電"},
		{"max $1", 1, ""},
		{"keep it under a buck from now on", 1, ""},
		{"Tides; 50¢ tops", 0.5, "Tides"},
		{"Tides (cost cap $0.75)", 0.75, "Tides"},
		{"Laptops under $500", 0, "Laptops under $500"},
		{"Best laptop, max $800", 0, "Best laptop, max $800"},
		{"Best laptop, budget $1,200", 0, "Best laptop, budget $1,200"},
		{"VPS plans max $5", 0, "VPS plans max $5"},
		{"Storage, max $0.02 per GB", 0, "Storage, max $0.02 per GB"},
		{"予算500ドルのノートPC", 0, "予算500ドルのノートPC"},
	} {
		got, err := CapIn(c.text)
		if got.USD != c.usd || got.Rest != c.rest || err != nil {
			t.Errorf("CapIn(%q) = %+v, %v; want %v, %q", c.text, got, err, c.usd, c.rest)
		}
	}
}

func TestWhatMayBeACapIsNeverPassedOverInSilence(t *testing.T) {
	for _, text := range []string{"潮力発電。上限100円", "tides, max €2", "Tides. Budget 0,50 EUR", "tides max £0.40", "tides, max CA$1"} {
		if err := (Request{Topic: text}).Validate(); !HasCause(err, CauseCurrency) {
			t.Errorf("%q is met with %v", text, err)
		}
	}
	for text, want := range map[string]bool{
		"tides max $2": true, "tides, for no more than €2": true, "tides, max $10": true, "潮力発電について上限100円で調べて": true,
		"you've got two bucks": true, "費用は三百円まで": true, "30p limit on your fees": true,
		"tides, max $2": false, "Best laptop, max €800": false, "ノートPC、予算10万円": false, "1080p monitors": false, "tides": false,
	} {
		request := Request{Topic: text}
		if request.Tidy().MayNameCap != want || request.Validate() != nil {
			t.Errorf("%q became %+v, %v", text, request.Tidy(), request.Validate())
		}
	}
}

func TestTheWordsOfAskingAreNoPartOfASubject(t *testing.T) {
	for text, want := range map[string]int{
		"pricing": 1, "can you look into our pricing strategy for us?": 2, "Tell me about tidal power in Scotland": 3,
		"価格について調べてほしい": 1, "パフォーマンスの件、詳しく教えて": 1, "スコットランドの潮力発電": 3,
	} {
		if got := SubjectWords(text); got != want {
			t.Errorf("SubjectWords(%q) = %d, want %d", text, got, want)
		}
	}
}

func TestOnlyALackOfTimeSkipsTheOutline(t *testing.T) {
	for text, want := range map[string]bool{
		"Call in 10 min, 5 bullets on tides": true, "Urgent: tides": true, "10分後に会議です。潮力発電を5点で": true, "至急、潮力発電": true,
		"urgent care in Ohio": false, "how to run a meeting in 10 minutes": false, "急ぎ足の歴史": false,
	} {
		got := Request{Topic: text}.Tidy()
		if got.AutoApprove != want || (got.Depth == Quick) != want || (got.Topic != text) != want {
			t.Errorf("%q became %+v", text, got)
		}
	}
}

func FuzzACapLeavesOnlyWordsThatWereTyped(f *testing.F) {
	f.Add("Tides (budget $2) in Wales, max 5 cents")
	f.Add("予算50セント、潮力発電")
	f.Fuzz(func(t *testing.T, text string) {
		spoken, _ := CapIn(text)
		usd := spoken.USD
		rest := spoken.Rest
		if usd < 0 || usd > largestCap || usd == 0 && rest != text {
			t.Errorf("CapIn(%q) = %v, %q", text, usd, rest)
		}
		for word := range strings.FieldsSeq(rest) {
			if !strings.Contains(text, word) {
				t.Errorf("%q is not in %q", word, text)
			}
		}
	})
}
