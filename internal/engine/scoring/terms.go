package scoring

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/sgf"
)

// settleTerms takes each term from the caller, else from the record, else by assumption with a warning.
func (r *Result) settleTerms(g Game) error {
	rules, known := g.rules()
	r.Rules = rules
	if g.Record != nil && g.Record.BadResult != nil {
		return g.Record.BadResult
	}
	if !known && g.Record != nil && g.Record.BadRules != nil {
		return g.Record.BadRules
	}
	if !known {
		why := "No rules were given"
		if g.Record != nil && g.Record.Rules != "" {
			why = fmt.Sprintf("The record's rules, %s, are not recognised", sgf.Quote(g.Record.Rules))
		}
		r.warn(RulesAssumed, "%s, so %s rules were used.", why, r.Rules.title())
	}

	handicap, err := g.handicap()
	if err != nil {
		return err
	}
	r.Handicap = handicap
	if err := r.settleKomi(g); err != nil {
		return err
	}

	switch {
	case g.Captures != nil:
		r.Captures = *g.Captures
	case g.Record != nil:
		r.Captures = g.Record.Captures
	case !r.Rules.CountsArea():
		r.warn(CapturesAssumed, "No captures were given, so none were counted. Under these rules each is a point.")
	}
	return nil
}

func (g Game) rules() (rules Rules, known bool) {
	switch {
	case g.Rules != nil:
		return *g.Rules, true
	case g.Record != nil:
		return ParseRules(g.Record.Rules)
	default:
		return Japanese, false
	}
}

func (g Game) handicap() (int, error) {
	switch {
	case g.Handicap == nil && g.Record != nil:
		if stones := undeclaredHandicap(g.Record); stones > 0 {
			return stones, nil
		}
		return g.Record.Handicap, g.Record.BadHandicap
	case g.Handicap != nil && *g.Handicap >= 2:
		return *g.Handicap, nil
	default:
		return 0, nil
	}
}

// undeclaredHandicap returns the two to nine stones that Black starts with in a record that has no HA, or else 0.
func undeclaredHandicap(record *sgf.Record) int {
	declared := record.Handicap > 0 || record.NoKomiHandicap || record.BadHandicap != nil
	if o := record.Opening; !declared && o != nil && 2 <= o.Stones && o.Stones <= 9 {
		return o.Stones
	}
	return 0
}

// settleKomi takes a record's KM as it is written. Once the board is counted, checkKomi may replace it.
func (r *Result) settleKomi(g Game) error {
	switch {
	case g.Komi != nil:
		r.Komi = *g.Komi
	case g.Record == nil:
		r.Komi = r.Rules.usualKomi(r.Handicap > 0)
		r.warn(KomiAssumed, "No komi was given, so the usual %v was used.", r.Komi)
	case g.Record.BadKomi != nil:
		return g.Record.BadKomi
	case g.Record.Komi != nil:
		r.Komi = *g.Record.Komi
		if g.hasKomiInStones() {
			r.Komi *= 2
		}
	}
	r.Komi = plusKomi(0, r.Komi) // turns -0 into 0
	return nil
}

// largestUsualKomi is in points.
const largestUsualKomi = 10

// hasKomiInStones is true of a KM such as 3.75, unless the record names other rules than Chinese and the caller does
// not. Chinese rules count in stones, and a stone that changes hands is two points.
func (g Game) hasKomiInStones() bool {
	komi := *g.Record.Komi
	if !sgf.IsInQuarters(komi) || 2*math.Abs(komi) > largestUsualKomi {
		return false
	}
	recorded, known := ParseRules(g.Record.Rules)
	return !known || recorded == Chinese || g.Rules != nil && *g.Rules == Chinese
}

// takenBy returns the stones that c captured in play.
func (r *Result) takenBy(c board.Color) int {
	if c == board.Black {
		return r.Captures.Black
	}
	return r.Captures.White
}

// Rules is a rule set. The zero value is the default.
type Rules uint8

// The rule sets.
const (
	Japanese Rules = iota
	Korean
	Chinese
	AGA
	NewZealand
	Ing
	TrompTaylor
)

var ruleSets = [...]struct {
	name, title string
	komi        float64
	spellings   []string // as ParseRules reduces them
}{
	Japanese:    {"japanese", "Japanese", 6.5, []string{"japanese", "japan", "jp", "jpn", "ja", "日本", "일본"}},
	Korean:      {"korean", "Korean", 6.5, []string{"korean", "korea", "kr", "kor", "韩国", "韓国", "韓國", "한국"}},
	Chinese:     {"chinese", "Chinese", 7.5, []string{"chinese", "china", "cn", "chn", "zh", "中国", "中國", "중국"}},
	AGA:         {"aga", "AGA", 7.5, []string{"aga", "american", "bga"}},
	NewZealand:  {"new-zealand", "New Zealand", 7, []string{"newzealand", "nz"}},
	Ing:         {"ing", "Ing", 8, []string{"ing", "ings", "goe", "inggoe", "ingsst", "应氏", "應氏"}},
	TrompTaylor: {"tromp-taylor", "Tromp-Taylor", 7.5, []string{"tromptaylor", "tt"}},
}

// String returns the name that RuleNames lists.
func (r Rules) String() string { return ruleSets[r].name }

func (r Rules) title() string { return ruleSets[r].title }

// RuleNames lists the rule sets, the default first.
func RuleNames() []string {
	names := make([]string, len(ruleSets))
	for i, set := range ruleSets {
		names[i] = set.name
	}
	return names
}

// ParseRules recognises a rule set's name or short form, in any case and with any punctuation, or KataGo's
// way to spell one out. If it does not, it returns the nearest rule set, or else the default.
func ParseRules(name string) (Rules, bool) {
	letters := strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	letters = fillerWords.Replace(letters)
	for i, set := range ruleSets {
		if slices.Contains(set.spellings, letters) {
			return Rules(i), true
		}
	}
	return parseKataGoRules(name)
}

// A server's name, as in "chinese-ogs", stands for a ko rule, which has no part in the count.
var fillerWords = strings.NewReplacer(
	"ruleset", "", "rules", "", "rule", "", "规则", "", "規則", "", "ルール", "", "룰", "", "ogs", "", "kgs", "")

// CountsArea reports whether live stones score, rather than prisoners.
func (r Rules) CountsArea() bool { return r != Japanese && r != Korean }

func (r Rules) usualKomi(hasHandicap bool) float64 {
	if hasHandicap {
		return 0.5
	}
	return ruleSets[r].komi
}

// handicapPoints is what White gets back, since under area rules each handicap stone is itself a point.
func (r Rules) handicapPoints(handicap int) int {
	switch r {
	case Chinese, Ing:
		return handicap
	case AGA:
		return max(handicap-1, 0)
	default:
		return 0
	}
}

// KataGo spells a rule set out, as "koSIMPLEscoreAREAtaxNONEsui0whbN" or as the same in JSON.
var (
	kataScoring  = regexp.MustCompile(`scor(?:e|ing)(area|territory)`)
	kataTax      = regexp.MustCompile(`tax(none|seki|all)`)
	kataHandicap = regexp.MustCompile(`(?:whb|whitehandicapbonus)(n-1|n|0)`)
	kataButton   = regexp.MustCompile(`button(?:1|true)`)

	jsonMarks = strings.NewReplacer(`"`, "", ":", "", " ", "")
)

// parseKataGoRules returns the nearest rule set, and whether it gives the same count. It ignores ko and suicide.
func parseKataGoRules(spelt string) (nearest Rules, exact bool) {
	spelt = jsonMarks.Replace(strings.ToLower(spelt))
	setting := func(form *regexp.Regexp) string {
		if parts := form.FindStringSubmatch(spelt); parts != nil {
			return parts[1]
		}
		return ""
	}
	tax, forHandicap := setting(kataTax), setting(kataHandicap)
	switch setting(kataScoring) {
	case "territory":
		return Japanese, (tax == "" || tax == "seki") && !strings.HasPrefix(forHandicap, "n")
	case "area":
		exact = (tax == "" || tax == "none") && !kataButton.MatchString(spelt)
		switch forHandicap {
		case "n":
			return Chinese, exact
		case "n-1":
			return AGA, exact
		default: // Not Tromp-Taylor, since KataGo ends games with dead stones on the board.
			return NewZealand, exact
		}
	default:
		return Japanese, false
	}
}
