package figures

import (
	"strings"
	"sync"
)

// A measure is what a unit measures. Each currency is its own.
type measure string

// The measures that code treats specially.
const (
	percent     measure = "percent"
	multiple    measure = "multiple"
	duration    measure = "duration"
	temperature measure = "temperature"
)

// A unit is size times its measure's base unit, counted from zero.
type unit struct {
	measure    measure
	size, zero float64
}

const (
	day  = 86400
	year = 365.25 * day
)

var percentUnit = unit{measure: percent, size: 1}

// unitNames lists spellings, with "_" for a space. A name that is listed twice has two readings.
var unitNames = []struct {
	unit  unit
	names string
}{
	{percentUnit, "% percent per_cent pct percentage prozent pour_cent por_ciento por_cento per_cento procent パーセント"},
	{unit{percent, 10, 0}, "割"}, {unit{percent, 0.01, 0}, "basis_points"},
	{unit{multiple, 1, 0}, "times x × fold 倍"},
	{unit{"length", 1e-9, 0}, "nm nanometre nanometer ナノメートル"},
	{unit{"length", 1e-3, 0}, "mm millimetre millimeter ミリメートル"},
	{unit{"length", 1e-2, 0}, "cm centimetre centimeter センチ センチメートル"},
	{unit{"length", 1, 0}, "m metre meter メートル"},
	{unit{"length", 1e3, 0}, "km kilometre kilometer キロメートル キロ"},
	{unit{"length", 0.0254, 0}, "inch inches インチ"}, {unit{"length", 0.3048, 0}, "ft foot feet フィート"},
	{unit{"length", 0.9144, 0}, "yd yard ヤード"}, {unit{"length", 1609.344, 0}, "mi mile マイル"},
	{unit{"area", 1, 0}, "m^2 m2 square_metre square_meter sq_m 平方メートル 平米"},
	{unit{"area", 1e6, 0}, "km^2 km2 square_kilometre square_kilometer square_km sq_km 平方キロ 平方キロメートル"},
	{unit{"area", 1e4, 0}, "ha hectare ヘクタール"}, {unit{"area", 4046.856, 0}, "acre エーカー"},
	{unit{"area", 2589988, 0}, "square_mile sq_mi"}, {unit{"area", 0.092903, 0}, "square_feet square_foot sq_ft"},
	{unit{"volume", 1e-3, 0}, "ml millilitre milliliter cc ミリリットル"}, {unit{"volume", 1, 0}, "l litre liter リットル"},
	{unit{"volume", 1e3, 0}, "m^3 cubic_metre cubic_meter 立方メートル"}, {unit{"volume", 3.785412, 0}, "gallon ガロン"},
	{unit{"mass", 1e-3, 0}, "mg milligram ミリグラム"}, {unit{"mass", 1, 0}, "g gram グラム"},
	{unit{"mass", 1e3, 0}, "kg kilo kilogram キログラム キロ"}, {unit{"mass", 1e6, 0}, "tonne ton metric_ton トン"},
	{unit{"mass", 453.59237, 0}, "lb lbs pound ポンド"}, {unit{"mass", 28.349523, 0}, "oz ounce オンス"},
	{unit{"speed", 1, 0}, "km/h kph kilometres_per_hour kilometers_per_hour km_per_hour キロ"},
	{unit{"speed", 1.609344, 0}, "mph miles_per_hour miles_an_hour"}, {unit{"speed", 1.852, 0}, "knot ノット"},
	{unit{"speed", 3.6, 0}, "m/s metres_per_second meters_per_second"},
	{unit{duration, 1e-9, 0}, "ns nanosecond ナノ秒"}, {unit{duration, 1e-6, 0}, "μs microsecond マイクロ秒"},
	{unit{duration, 1e-3, 0}, "ms millisecond ミリ秒"}, {unit{duration, 1, 0}, "s sec second 秒"},
	{unit{duration, 60, 0}, "min minute 分"}, {unit{duration, 3600, 0}, "h hr hour 時間"},
	{unit{duration, day, 0}, "day 日"}, {unit{duration, 7 * day, 0}, "week 週"},
	{unit{duration, year / 12, 0}, "month か月 ヶ月 ヵ月 カ月 箇月"}, {unit{duration, year, 0}, "yr year 年 歳"},
	{unit{duration, 10 * year, 0}, "decade"}, {unit{duration, 100 * year, 0}, "century centuries 世紀"},
	{unit{"data", 0.125, 0}, "bit ビット"}, {unit{"data", 1, 0}, "byte バイト"},
	{unit{"data", 1e3, 0}, "kb kilobyte キロバイト"}, {unit{"data", 1 << 10, 0}, "kb kib kilobyte キロバイト"},
	{unit{"data", 1e6, 0}, "mb megabyte メガバイト"}, {unit{"data", 1 << 20, 0}, "mb mib megabyte メガバイト"},
	{unit{"data", 1e9, 0}, "gb gigabyte ギガバイト"}, {unit{"data", 1 << 30, 0}, "gb gib gigabyte ギガバイト"},
	{unit{"data", 1e12, 0}, "tb terabyte テラバイト"}, {unit{"data", 1 << 40, 0}, "tb tib terabyte テラバイト"},
	{unit{"power", 1, 0}, "w watt ワット"}, {unit{"power", 1e3, 0}, "kw kilowatt キロワット"},
	{unit{"power", 1e6, 0}, "mw megawatt メガワット"}, {unit{"power", 1e9, 0}, "gw gigawatt ギガワット"},
	{unit{"energy", 1, 0}, "kwh kilowatt_hour kilowatt-hour キロワット時"}, {unit{"energy", 1e3, 0}, "mwh megawatt_hour megawatt-hour メガワット時"},
	{unit{"energy", 1e6, 0}, "gwh gigawatt_hour gigawatt-hour ギガワット時"}, {unit{"energy", 1e9, 0}, "twh terawatt_hour terawatt-hour テラワット時"},
	{unit{"frequency", 1, 0}, "hz"}, {unit{"frequency", 1e3, 0}, "khz"},
	{unit{"frequency", 1e6, 0}, "mhz"}, {unit{"frequency", 1e9, 0}, "ghz"},
	{unit{temperature, 1, 0}, "°c °_c degrees_celsius degrees_c"}, {unit{temperature, 5.0 / 9, 32}, "°f °_f degrees_fahrenheit degrees_f"},
	{unit{"$", 1, 0}, "$ usd dollar us_dollar ドル 米ドル"}, {unit{"$", 0.01, 0}, "cent セント"},
	{unit{"€", 1, 0}, "€ eur euro ユーロ"}, {unit{"€", 0.01, 0}, "cent セント"},
	{unit{"£", 1, 0}, "£ gbp pound ポンド"}, {unit{"¥", 1, 0}, "¥ jpy yen yuan 円 元"},
}

// numberNames count upward from each list's first value. "-" holds a place.
var numberNames = []struct {
	language    string
	first, step float64
	names       string
}{
	{"", 0, 1, "zero one two three four five six seven eight nine ten " +
		"eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"},
	{"", 20, 10, "twenty thirty forty fifty sixty seventy eighty ninety"},
	{"", 1, 1, "first second third fourth fifth sixth seventh eighth ninth tenth " +
		"eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"},
	{"", 20, 10, "twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth"},
	{"", 2, 1, "twofold threefold fourfold fivefold sixfold sevenfold eightfold ninefold tenfold"},
	{"", 2, 1, "doubled tripled quadrupled"},
	{"de", 2, 1, "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf"},
	{"fr", 2, 1, "deux trois quatre cinq six sept huit - dix onze douze"},
	{"es", 2, 1, "dos tres cuatro cinco seis siete ocho nueve diez once doce"},
	{"it", 2, 1, "due tre quattro cinque sei sette otto nove dieci undici dodici"},
	{"pt", 2, 1, "dois três quatro cinco seis sete oito nove dez onze doze"},
	{"nl", 2, 1, "twee drie vier vijf zes zeven acht negen tien elf twaalf"},
}

// hintNames can bear out a claim's figure, but are too loose to be figures of a claim.
var hintNames = map[float64]string{
	0: "no none",
	1: "single once",
	2: "both twice pair couple double doubles doubling dual twin twins duo ii",
	3: "thrice triple triples tripling trio iii",
	4: "quadruple quartet iv",
}

var scaleNames = map[float64]string{
	12: "dozen", 1e2: "hundred", 1e5: "lakh", 1e7: "crore",
	1e3:  "thousand tausend mille mil mila duizend тысяч тыс 천",
	1e4:  "만",
	1e6:  "million mn mln mio millionen millones millón milioni milione milhões milhão miljoen млн миллионов миллиона",
	1e8:  "억",
	1e9:  "billion bn mrd milliard milliarde milliarden miliardi miliardo bilhões miljard млрд миллиардов миллиарда",
	1e12: "trillion tn trn billionen billones 조",
}

var monthNames = []string{
	"january jan januar janvier enero gennaio janeiro januari января",
	"february feb februar février febrero febbraio fevereiro februari февраля",
	"march mar märz mars marzo março maart марта", "april apr avril abril aprile апреля",
	"may mai mayo maggio maio mei мая", "june jun juni juin junio giugno junho июня",
	"july jul juli juillet julio luglio julho июля", "august aug août agosto augustus августа",
	"september sep sept septembre septiembre settembre setembro сентября", "october oct oktober octobre octubre ottobre outubro октября",
	"november nov novembre noviembre novembro ноября", "december dec dezember décembre diciembre dicembre dezembro декабря",
}

// eras holds the year before each Japanese era's first.
var eras = []struct {
	kanji, latin string
	before       float64
}{{"明治", "meiji", 1867}, {"大正", "taisho", 1911}, {"昭和", "showa", 1925}, {"平成", "heisei", 1988}, {"令和", "reiwa", 2018}}

// A vocabulary is the tables above, by lower-case word.
type vocabulary struct {
	units   map[string][]unit
	numbers map[string]float64 // a language other than English is in front: "de:drei"
	hints   map[string]float64
	scales  map[string]float64
	months  map[string]int
}

var lexicon = sync.OnceValue(func() vocabulary {
	v := vocabulary{map[string][]unit{}, map[string]float64{}, byName(hintNames), byName(scaleNames), map[string]int{}}
	for _, entry := range unitNames {
		for name := range strings.FieldsSeq(entry.names) {
			name = strings.ReplaceAll(name, "_", " ")
			v.units[name] = append(v.units[name], entry.unit)
			if len(name) > 2 && isWordByte(name[len(name)-1]) {
				v.units[name+"s"] = append(v.units[name+"s"], entry.unit)
			}
		}
	}
	for _, list := range numberNames {
		for i, name := range strings.Fields(list.names) {
			v.numbers[strings.TrimPrefix(list.language+":"+name, ":")] = list.first + list.step*float64(i)
		}
	}
	for i, names := range monthNames {
		for name := range strings.FieldsSeq(names) {
			v.months[name] = i + 1
		}
	}
	return v
})

func byName(names map[float64]string) map[string]float64 {
	values := map[string]float64{}
	for value, list := range names {
		for name := range strings.FieldsSeq(list) {
			values[name] = value
		}
	}
	return values
}
