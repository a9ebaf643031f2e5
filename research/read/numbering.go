package read

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/width"
)

// sequences are the numbering styles that count through a list of characters, by Word's names for them.
var sequences = map[string]string{
	"decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
	"aiueoFullWidth":        "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
	"aiueo":                 "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
	"irohaFullWidth":        "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス",
	"iroha":                 "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス",
	"ideographTraditional":  "甲乙丙丁戊己庚辛壬癸",
}

// numeral writes an item's number in one of Word's styles, and in digits if the style is unknown.
func numeral(n int, style string) string {
	sequence := []rune(sequences[style])
	switch {
	case n < 1 || n > 999:
	case n <= len(sequence):
		return string(sequence[n-1])
	case style == "lowerLetter":
		return strings.Repeat(string(rune('a'+(n-1)%26)), (n-1)/26+1)
	case style == "upperLetter":
		return strings.ToUpper(numeral(n, "lowerLetter"))
	case style == "lowerRoman":
		return romanDigit(n/100, "cdm") + romanDigit(n/10%10, "xlc") + romanDigit(n%10, "ivx")
	case style == "upperRoman":
		return strings.ToUpper(numeral(n, "lowerRoman"))
	case style == "decimalZero":
		return fmt.Sprintf("%02d", n)
	case strings.HasPrefix(style, "decimalFullWidth"):
		return width.Widen.String(strconv.Itoa(n))
	case style == "japaneseCounting" || style == "chineseCounting":
		return kanjiDigit(n/100, "百") + kanjiDigit(n/10%10, "十") + kanjiDigit(n%10, "")
	}
	return strconv.Itoa(n)
}

// romanDigit writes a digit with the letters for one, five and ten of its place.
func romanDigit(digit int, letters string) string {
	pattern := []string{"", "1", "11", "111", "15", "5", "51", "511", "5111", "1X"}[digit]
	return strings.NewReplacer("1", letters[:1], "5", letters[1:2], "X", letters[2:]).Replace(pattern)
}

func kanjiDigit(digit int, place string) string {
	if digit == 0 {
		return ""
	}
	if digit == 1 && place != "" {
		return place
	}
	return string([]rune("一二三四五六七八九")[digit-1]) + place
}

// listLevels is how deep Word's lists go.
const listLevels = 9

// A wordList is one of a Word file's lists. The file stores no clause numbers: they are counted as it is read.
type wordList struct {
	levels   [listLevels]*html.Node
	restarts map[int]int // the number at which a level starts again, at this list's first item
	// counts is shared by the lists of one definition, which go on from each other. -1 is a level that has not started.
	counts *[listLevels]int
}

// wordLists reads numbering.xml, which may be nil, and returns its lists by id.
func wordLists(numbering *html.Node) map[string]*wordList {
	definitions := map[string]wordList{}
	for _, definition := range findAll(numbering, "abstractNum") {
		list := wordList{counts: &[listLevels]int{-1, -1, -1, -1, -1, -1, -1, -1, -1}}
		for _, level := range findAll(definition, "lvl") {
			list.levels[listLevel(attr(level, "ilvl"))] = level
		}
		definitions[attr(definition, "abstractNumId")] = list
		// A list style's definition is shared by those that link to it.
		definitions["style "+attrAt(definition, "val", "styleLink")] = list
	}
	for _, definition := range findAll(numbering, "abstractNum") {
		link := attrAt(definition, "val", "numStyleLink")
		if link != "" {
			definitions[attr(definition, "abstractNumId")] = definitions["style "+link]
		}
	}
	lists := map[string]*wordList{}
	for _, num := range findAll(numbering, "num") {
		list := definitions[attrAt(num, "val", "abstractNumId")]
		list.restarts = map[int]int{}
		for _, override := range findAll(num, "lvlOverride") {
			depth := listLevel(attr(override, "ilvl"))
			if child(override, "lvl") != nil {
				list.levels[depth] = child(override, "lvl")
			}
			if start, err := strconv.Atoi(attrAt(override, "val", "startOverride")); err == nil {
				list.restarts[depth] = start
			}
		}
		if list.counts != nil {
			lists[attr(num, "numId")] = &list
		}
	}
	return lists
}

func listLevel(text string) int {
	depth, _ := strconv.Atoi(text)
	return min(max(depth, 0), listLevels-1)
}

// next counts an item and returns its label, such as "7.2" or "(a)". An ordinary bullet has none.
func (l *wordList) next(depth int) string {
	for i := range depth + 1 {
		start, restarts := l.restarts[i]
		delete(l.restarts, i)
		switch {
		case restarts:
			l.counts[i] = start
		case l.counts[i] < 0:
			l.counts[i], _ = strconv.Atoi(attrAt(l.levels[i], "val", "start"))
		case i == depth:
			l.counts[i]++
		}
	}
	for i := depth + 1; i < listLevels; i++ {
		if attrAt(l.levels[i], "val", "lvlRestart") != "0" {
			l.counts[i] = -1
		}
	}
	level := l.levels[depth]
	label := clip(attrAt(level, "val", "lvlText"))
	if attrAt(level, "val", "numFmt") == "bullet" {
		return meaningfulBullet(inFont(attrAt(level, "ascii", "rPr", "rFonts"), label))
	}
	for i := range depth + 1 {
		style := attrAt(l.levels[i], "val", "numFmt")
		number := numeral(l.counts[i], style)
		if style == "none" {
			number = ""
		} else if child(level, "isLgl") != nil {
			number = strconv.Itoa(l.counts[i])
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), number)
	}
	return label
}

// meaningfulBullet returns a bullet that is a box or a cross, and "" for one that is only decoration.
func meaningfulBullet(bullet string) string {
	if strings.ContainsAny(bullet, "☐□☑☒✗✘") {
		return bullet
	}
	return ""
}
