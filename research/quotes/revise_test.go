package quotes

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"dossier/research"
)

var sections = []research.Topic{
	{ID: "a", Title: "Early history", Description: "one", Research: true},
	{ID: "b", Title: "Barrages", Description: "two", Research: true},
	{ID: "c", Title: "環境への影響", Description: "three", Research: true},
}

func revised(t *testing.T, feedback string) []research.Topic {
	plan, _ := New().Plan(t.Context(), research.PlanTask{Brief: english, Previous: sections, Feedback: []string{"add this long ago", feedback}})
	for _, s := range plan.Sections {
		if i := slices.Index(titles(sections), s.Title); i >= 0 && s != sections[i] {
			t.Errorf("%q changed %+v", feedback, s)
		}
	}
	return plan.Sections
}

func TestFeedbackChangesOnlyWhatItNames(t *testing.T) {
	for feedback, want := range map[string]string{
		"add pricing": "1|2|3|Pricing", "Please add a section on pros and cons.": "1|2|3|Pros and cons", "nothing on Norway yet": "1|2|3|Norway",
		"drop the history": "2|3", "ok but cut part 2": "1|3", "Remove sections 1 and 3": "2", "cut the last section": "1|2",
		"DROP “Barrages”, and add pg_dump": "1|3|pg_dump", "cut 1 and cut 2": "3", "replace barrages with lagoons": "1|Lagoons|3",
		"価格を追加": "1|2|3|価格", "環境を削除してください。": "1|2", "２章を削除して費用の比較を追加して": "1|3|費用の比較", "環境の話は不要、価格についてのセクションを追加": "1|2|価格",
		"環境を費用に変更": "1|2|費用", "add barrages": "1|2|3", "cut part 9": "1|2|3", "drop the weather": "1|2|3", "hmm, not sure": "1|2|3",
	} {
		got := strings.NewReplacer(sections[0].Title, "1", sections[1].Title, "2", sections[2].Title, "3").Replace(strings.Join(titles(revised(t, feedback)), "|"))
		if got != want {
			t.Errorf("%q gave %s, want %s", feedback, got, want)
		}
	}
}

func TestALengthThatIsAskedForIsKept(t *testing.T) {
	for feedback, want := range map[string]int{"keep it to one page": 450, "1,200 words please": 1200, "８００字で": 400, "cut part 2": 0} {
		if plan, _ := New().Plan(t.Context(), research.PlanTask{Previous: sections, Feedback: []string{feedback}}); plan.Words != want {
			t.Errorf("%q gave %d words", feedback, plan.Words)
		}
	}
}

func TestAMessageIsAChangeADoubtOrAQuestion(t *testing.T) {
	claims := []string{barrage, "Output rose by 38% in a year."}
	shorter := research.Intent{Changes: []research.SectionWish{{Change: research.Changed, Section: "b", Scale: 0.5}}}
	for message, want := range map[string]research.Intent{
		"make part 2 shorter": shorter, "2章をもっと短くして": shorter,
		"Could you add a section on pricing?": {Changes: []research.SectionWish{
			{Change: research.Added, Title: "Pricing", Description: "Tidal power", Queries: []string{"Pricing Tidal power"}},
		}},
		"Where does the 38% come from? I think it is out of date": {Doubted: []int{1}, Question: claims[1]},
		"How do I add a turbine?":                                 {}, "タービンを追加するには？": {}, "What is wrong with wind farms?": {}, "Where does the 12% come from?": {},
	} {
		if want.Changes == nil && want.Doubted == nil {
			want.Question = message
		}
		got, _ := New().Route(t.Context(), research.RouteTask{Brief: english, Message: message, Sections: sections, Claims: claims})
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v", message, got)
		}
	}
}

func FuzzFeedbackLeavesAnOutline(f *testing.F) {
	f.Add("drop 1, 2 and 3")
	f.Add("make it shorter; replace 2 with x、価格を追加")
	f.Fuzz(func(t *testing.T, feedback string) {
		if len(revised(t, feedback)) == 0 {
			t.Error("no section is left")
		}
	})
}
