package sgf

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"gridstake/internal/engine/board"
)

// An Ending is the way in which a record says that its game ended.
type Ending int

// The endings.
const (
	Unknown   Ending = iota // RE is absent, or says nothing that can be read
	Won                     // by a count
	Drawn                   // by a count
	Uncounted               // in any other way, such as by resignation, or with no result
)

// An Outcome is what RE says.
type Outcome struct {
	Ending   Ending
	Winner   board.Color // if the game was Won
	Margin   *float64    // nil if RE names only the winner
	InStones bool        // RE says that Margin is in stones, each worth two points
}

// The forms of RE, once plainNumbers has been through it.
var (
	drawn = regexp.MustCompile(`^(?:0(?:\.0*)?|d|tie) ?(?:$|\()|^[^(]*(?:\bdraw|jigo|和棋|和局|平局|持碁|ジゴ|引き?分|무승부|빅)`)

	// "B+3.5", "White wins by 2 points", "W".
	wonInEnglish = regexp.MustCompile(`^(b|black|w|white) ?(?:\+|(?:wins?|won)(?: by)?|by|$) ?(.*)`)
	// "黑胜3又3/4子", "共231手 白半目勝ち", "흑 3집반승". The margin comes before or after the verb.
	wonInAsia = regexp.MustCompile(`^(.*?)(黑|黒|先番|흑|白|백)(.*?)(胜|勝|赢|贏|승|负|負|패)(.*)`)
	// All that may stand beside the winner of a count: numbers, words for points, and particles. The other ways to
	// end a game are too many to list, so any other word means that there was no count.
	countWords = regexp.MustCompile(`(?:one|two|three|four|five|six|seven|eight|nine|ten\b|eleven|twe|thirt|fort|fift)\w*|half|[半반又]|` +
		`(?:point|pt|stone)s?|moku|zi|score|count(?:ing)?|unknown|[目点點집子]|\b(?:a|and|by|on)\b|[棋方番执執获獲了共完のがちけ이리끝]`)
	// The margin, amid other words.
	marginForm = regexp.MustCompile(`[\d.,半반][\d.,/ 又半반目点點집子]*(?:stones?|zi\b)?`)
	moveCount  = regexp.MustCompile(`\d+ ?(?:手|수|moves)`)
	// "0.5 (in overtime)". A remark that is set off from a margin does not undo it, whatever its words.
	remarkAfterMargin = regexp.MustCompile(`([\d半반目点點집子])[ ,(].*`)
)

func parseOutcome(result string) Outcome {
	text := moveCount.ReplaceAllString(plainNumbers(result), "")
	if drawn.MatchString(text) {
		return Outcome{Ending: Drawn}
	}
	if parts := wonInEnglish.FindStringSubmatch(text); parts != nil {
		return won(colorNamed(parts[1]), parts[2], "")
	}
	if parts := wonInAsia.FindStringSubmatch(text); parts != nil {
		winner := colorNamed(parts[2])
		if lost := strings.ContainsAny(parts[4], "负負패"); lost {
			winner = winner.Opponent()
		}
		return won(winner, parts[3]+";"+parts[5], parts[1])
	}
	if isCount(text) {
		return Outcome{}
	}
	return Outcome{Ending: Uncounted}
}

func colorNamed(name string) board.Color {
	if name[0] == 'w' || name == "白" || name == "백" {
		return board.White
	}
	return board.Black
}

func isCount(words string) bool {
	return !strings.ContainsFunc(countWords.ReplaceAllString(words, ""), unicode.IsLetter)
}

// won reads the words that follow the winner's colour. Those before it may be a name or say how the game ended, so
// they matter only if there is no margin.
func won(winner board.Color, words, before string) Outcome {
	margin, hasMargin := parseAmount(strings.TrimRight(marginForm.FindString(words), " ,."))
	switch {
	case !isCount(remarkAfterMargin.ReplaceAllString(words, "$1")), !hasMargin && !isCount(before):
		return Outcome{Ending: Uncounted}
	case hasMargin:
		return Outcome{Ending: Won, Winner: winner, Margin: &margin.value, InStones: margin.inStones}
	default:
		return Outcome{Ending: Won, Winner: winner}
	}
}

// longestTerm bounds the values that are read as numbers or results, in bytes.
const longestTerm = 200

// An amount is a komi or a margin.
type amount struct {
	value    float64
	inStones bool // its unit is said to be stones, as in Chinese counting
}

// amountPattern matches "6.5", "6,5 points", "6目半", "半目", "3又3/4子" and "3 3/4", once plainNumbers has been through them.
const amountPattern = `(?:(?P<whole>\d{1,7}(?:[.,]\d*)?|[.,]\d+)(?: ?(?:子|目|又))?? ?)??(?:(?P<above>\d)/(?P<below>[24]))?` +
	` ?(?P<unit>points?|pts?|moku|stones?|zi|目|点|點|집|子)? ?(?P<half>半|반)?(?P<lastUnit>目|点|點|집|子)?`

var amountForm = regexp.MustCompile(`^([+-]?)` + amountPattern + `$`)

// parseAmount reads the whole of a text that plainNumbers has returned.
func parseAmount(text string) (a amount, ok bool) {
	parts := amountForm.FindStringSubmatch(text)
	if parts == nil {
		return a, false
	}
	part := func(name string) string { return parts[amountForm.SubexpIndex(name)] }
	if part("whole")+part("above")+part("half") == "" {
		return a, false
	}
	number := func(name string) float64 {
		n, _ := strconv.ParseFloat(strings.Replace(part(name), ",", ".", 1), 64) // 0 if the part is absent
		return n
	}
	a.value = number("whole")
	if part("above") != "" {
		a.value += number("above") / number("below")
	}
	if part("half") != "" {
		a.value += 0.5
	}
	if parts[1] == "-" {
		a.value = -a.value
	}
	a.inStones = strings.Contains(text, "子") || strings.HasPrefix(part("unit"), "stone") || part("unit") == "zi"
	return a, true
}

// IsInQuarters reports whether n ends in a quarter or three quarters. Amounts in points never do, and those in
// stones usually do, since a stone is two points.
func IsInQuarters(n float64) bool { return math.Mod(math.Abs(n), 0.5) == 0.25 }

var (
	numberSigns = strings.NewReplacer("\u2212", "-", "\u2044", "/", "½", " 1/2", "¼", " 1/4", "¾", " 3/4",
		"四分之一", " 1/4", "四分之三", " 3/4", "二分之一", " 1/2")
	hanNumber = regexp.MustCompile(`[一二三四五六七八九十百]+`)
)

// plainNumbers returns a value in lower case, with its numbers in ASCII digits. It is "" for one that is too long.
func plainNumbers(value string) string {
	if len(value) > longestTerm {
		return ""
	}
	text := numberSigns.Replace(strings.ToLower(width.Fold.String(value)))
	return strings.Join(strings.Fields(hanNumber.ReplaceAllStringFunc(text, hanToDigits)), " ")
}

// hanToDigits turns 二十三 into 23.
func hanToDigits(numeral string) string {
	const digits = "一二三四五六七八九"
	total, digit := 0, 0
	for _, letter := range numeral {
		switch letter {
		case '十':
			total, digit = total+10*max(digit, 1), 0
		case '百':
			total, digit = total+100*max(digit, 1), 0
		default:
			digit = 1 + strings.IndexRune(digits, letter)/len("一")
		}
	}
	return strconv.Itoa(total + digit)
}
