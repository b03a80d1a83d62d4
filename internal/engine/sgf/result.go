package sgf

import (
	"math"
	"regexp"
	"slices"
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

// A GameResult is what RE says.
type GameResult struct {
	Ending   Ending
	Winner   board.Color // Empty if RE names none
	Margin   *float64    // nil if RE gives none
	InStones bool        // RE says that Margin is in stones, each worth two points
	Reason   string      // why the winner of an Uncounted game won: SGF's "R", "T" or "F", or "" for any other reason
}

// HasMargin reports whether RE gives the exact count: a margin, or a draw.
func (r GameResult) HasMargin() bool { return r.Margin != nil || r.Ending == Drawn }

// The forms of RE, once plainNumbers has been through it.
var (
	drawn = regexp.MustCompile(`^(?:0(?:\.0*)?|d|tie) ?(?:$|\()|` +
		`^[^(]*(?:\bdraw|jigo|和棋|和局|平局|持碁|ジゴ|引き?分|무승부|빅)`)
	void = regexp.MustCompile(`\b(?:void|no (?:result|contest)|(?:un|not )finished|both los|abandon|abort|adjourn|` +
		`annul|cancel|interrupt|suspend)|[无無](?:[胜勝][负負]|[效効]|[结結]果)|打ち?[掛挂]|中[断斷止]|未完|` +
		`[双雙両两兩][方者]?[负負败敗]|무효|중단`)

	// "B+3.5", "White wins by 2 points", "W", "Black resigns".
	wonInEnglish = regexp.MustCompile(
		`^(b|black|w|white) ?(?:\+|(?:wins?|won)(?: by)?|by|$|(resign|forfeit|los[et]s?)) ?(.*)`)
	// "黑胜3又3/4子", "共231手 白半目勝ち", "흑 3집반승". The margin comes before or after the verb.
	wonInAsia = regexp.MustCompile(
		`^(.*?)(黑|黒|先番|흑|白|백)([^黑黒흑白백]*?)(?:胜|勝|赢|贏|승|(负|負|패|输|輸|投子|投了))(.*)`)
	// All that may stand beside the winner of a count: numbers, words for points, and particles. The other ways to
	// end a game are too many to list, so any other word means that there was no count.
	countWords = regexp.MustCompile(`(?:one|two|three|four|five|six|seven|eight|nine|ten\b|eleven|twe|thirt|fort|` +
		`fift)\w*|half|[半반又]|(?:point|pt|stone)s?|moku|zi|score|count(?:ing)?|unknown|[目点點집점子]|\b(?:a|and|by|on)\b|` +
		`los[et]s?|[负負패输輸棋方番执執获獲了共完のがちけ이리끝]`)
	// Resignation, time and forfeit, in a group that has the name of SGF's letter.
	reasonWords = regexp.MustCompile(`(?P<R>\+ ?r\b|\bres|中[盘盤押]|投[子了]|[认認][输輸]|불계)|` +
		`(?P<T>\+ ?t\b|\btime|超[时時]|時間|时间|시간)|(?P<F>\+ ?f\b|forfeit)`)
	// The margin, amid other words.
	marginForm = regexp.MustCompile(`[\d.,半반][\d.,/ 又半반目点點집점子]*(?:stones?|zi\b)?`)
	moveCount  = regexp.MustCompile(`\d+ ?(?:手|수|moves)`)
	// "0.5 (in overtime)", "2.5P". A remark or an unknown unit after a margin does not undo it, whatever its words.
	remarkAfterMargin = regexp.MustCompile(`(?:([\d半반目点點집점子])[ ,(a-z]|(\.\d)).*`)
)

// foxCodes are the margins that the Fox server writes for games that were not counted.
var foxCodes = []float64{0, 0.02, 0.03}

func parseResult(written string, fromFox bool) GameResult {
	text := moveCount.ReplaceAllString(plainNumbers(written), "")
	if drawn.MatchString(text) {
		return GameResult{Ending: Drawn}
	}
	winner, before, after := findWinner(text)
	if winner == board.Empty && !void.MatchString(text) {
		return GameResult{}
	}
	// The words before the winner may be a name, or say how the game ended, so they matter only if there is no margin.
	margin, hasMargin := parseAmount(strings.TrimRight(marginForm.FindString(after), " ,."))
	switch {
	case winner == board.Empty, hasMargin && fromFox && slices.Contains(foxCodes, margin.value):
		return GameResult{Ending: Uncounted, Winner: winner}
	case !isCount(remarkAfterMargin.ReplaceAllString(after, "$1$2")), !hasMargin && !isCount(before):
		return GameResult{Ending: Uncounted, Winner: winner, Reason: findReason(text)}
	case hasMargin:
		return GameResult{Ending: Won, Winner: winner, Margin: &margin.value, InStones: margin.inStones}
	default:
		return GameResult{Ending: Won, Winner: winner}
	}
}

// findWinner also returns the words before and after the colour that the text names, which may be the loser's.
func findWinner(text string) (winner board.Color, before, after string) {
	var color, lost string
	if parts := wonInEnglish.FindStringSubmatch(text); parts != nil {
		color, lost, after = parts[1], parts[2], parts[2]+parts[3]
	} else if parts := wonInAsia.FindStringSubmatch(text); parts != nil {
		before, color, lost, after = parts[1], parts[2], parts[4], parts[3]+parts[4]+";"+parts[5]
	} else {
		return board.Empty, "", ""
	}
	if isWhite := color[0] == 'w' || color == "白" || color == "백"; isWhite == (lost == "") {
		return board.White, before, after
	}
	return board.Black, before, after
}

func findReason(text string) string {
	for i, words := range reasonWords.FindStringSubmatch(text) {
		if i > 0 && words != "" {
			return reasonWords.SubexpNames()[i]
		}
	}
	return ""
}

func isCount(words string) bool {
	return !strings.ContainsFunc(countWords.ReplaceAllString(words, ""), unicode.IsLetter)
}

// longestTerm bounds the values that are read as numbers or results, in bytes.
const longestTerm = 200

// An amount is a komi or a margin.
type amount struct {
	value    float64
	inStones bool // its unit is said to be stones, as in Chinese counting
}

// amountPattern matches "6.5", "6,5 points", "6目半", "半目", "3又3/4子" and "3 3/4", after plainNumbers.
const amountPattern = `(?:(?P<whole>\d{1,7}(?:[.,]\d*)?|[.,]\d+)(?: ?(?:子|目|又))?? ?)??` +
	`(?:(?P<above>\d)/(?P<below>[24]))?` +
	` ?(?P<unit>points?|pts?|moku|stones?|zi|目|点|點|집|점|子)? ?(?P<half>半|반)?(?P<lastUnit>目|点|點|집|점|子)?`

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
