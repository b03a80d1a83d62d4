package sgf_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"gridstake/internal/engine/sgf"
)

func TestMain(m *testing.M) {
	// The properties are seeded, so that a run can be repeated. -rapid.seed tries others.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type charset struct {
	name string
	encoding.Encoding
	letters string // among them, where the set has any, those that end in the byte of '\' or ']'
}

var charsets = []charset{
	{"UTF-8", unicode.UTF8, "é表😀"},
	{"UTF-8", unicode.UTF8BOM, "é表😀"},
	{"ISO-8859-1", charmap.ISO8859_1, "éñüß"},
	{"windows-1251", charmap.Windows1251, "игра"},
	{"Shift_JIS", japanese.ShiftJIS, "表評ソ黒番ｱ"},
	{"EUC-JP", japanese.EUCJP, "表評黒番"},
	{"ISO-2022-JP", japanese.ISO2022JP, "ぼぽ表黒"},
	{"cp936", simplifiedchinese.GBK, "昞昡黑先"},
	{"Big5", traditionalchinese.Big5, "功包許黑"},
	{"EUC-KR", korean.EUCKR, "바둑"},
}

func encode(tb rapid.TB, text string, charset encoding.Encoding) []byte {
	data, err := charset.NewEncoder().Bytes([]byte(text))
	if err != nil {
		tb.Fatalf("%q: %v", text, err)
	}
	return data
}

func TestEncodingAndLineEndsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, c := range charsets {
			declared := rapid.SampledFrom([]string{"CA[" + c.name + "]", "", "CA[UTF-8]", "CA[ISO-8859-1]", "CA[?]",
				"CA[UTF-16]"}).
				Draw(t, "CA")
			words := rapid.StringOfN(rapid.RuneFrom([]rune(c.letters)), 1, 4, -1)
			text := fmt.Sprintf("(;PB[%s]%sSZ[5]\nPW[%s]KM[6.5]\n", words.Draw(t, "PB"), declared, words.Draw(t, "PW"))
			for _, move := range []string{"B[ba]", "W[aa]", "B[ab]", "W[dd]"} {
				text += fmt.Sprintf(";%sC[%s]\n", move, words.Draw(t, "C"))
			}
			want, err := sgf.ReadText(text + ")")
			if err != nil {
				t.Fatal(err)
			}
			lineEnd := rapid.SampledFrom([]string{"\n", "\r\n", "\r", ""}).Draw(t, "line end")
			got, err := sgf.Read(encode(t, strings.ReplaceAll(text, "\n", lineEnd)+")", c))
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("in %s, %q gives %+v, %v", c.name, text, got, err)
			}
		}
	})
}

func TestTextIsDecodedByItsCA(t *testing.T) {
	for _, c := range []struct {
		declared, rules string
		actual          encoding.Encoding
	}{
		{"gb2312", "中国规则", simplifiedchinese.GBK},
		{"gb2312", "中国规则", unicode.UTF8},
		{"Shift_JIS", "日本ルール", japanese.ShiftJIS},
		{"Big5", "中國規則", traditionalchinese.Big5},
		{"GBK", "数子法", simplifiedchinese.GBK},
		{"GBK", "黑棋弃权", simplifiedchinese.GBK},
		{"Shift_JIS", "中断", japanese.ShiftJIS},
		{"Big5", "(包) ada [3k", traditionalchinese.Big5},
		{"ISO-8859-1", "annulé", charmap.ISO8859_1},
		{"cp949", "한국룰", korean.EUCKR},
		{"ISO-8859-1", "française", charmap.ISO8859_1},
		{"KOI8-R", "японские", charmap.KOI8R},
	} {
		got, err := sgf.Read(encode(t, "(;CA["+c.declared+"]RU["+c.rules+"]RE["+c.rules+"])", c.actual))
		if err != nil || got.Rules != c.rules || got.BadRules != nil || got.BadResult != nil {
			t.Errorf("%v declared as %q: got %+v, %v", c.actual, c.declared, got, err)
		}
	}
}

func namesTheEncoding(err error) bool { return err != nil && strings.Contains(err.Error(), "encoding") }

func TestGarbledTermsAreErrorsThatNameTheEncoding(t *testing.T) {
	const terms = "]RU[中国规则]KM[6目半]HA[分先]RE[%s];B[aa])"
	for _, result := range []string{"黑中盘胜", "B+3目半", "白胜2目"} {
		for _, declared := range []string{"", "UTF-8", "ISO-8859-1", "GBK"} {
			got, err := sgf.Read(encode(t, "(;CA["+declared+fmt.Sprintf(terms, result), simplifiedchinese.GBK))
			if err != nil {
				t.Fatal(err)
			}
			for _, err := range []error{got.BadKomi, got.BadHandicap, got.BadResult, got.BadRules} {
				if namesTheEncoding(err) != (declared != "GBK") {
					t.Errorf("%s declared as %q: %v", result, declared, err)
				}
			}
		}
	}
}

func TestAStaleCAThatWouldHideAMoveIsRejected(t *testing.T) {
	for _, text := range []string{
		"(;CA[GBK]SZ[9];B[aa]C[Jos\xe9];W[bb];B[cc])",
		"(;CA[Shift_JIS]SZ[9];B[aa]C[Jos\xe9]\n;W [bb];B[cc])",
		"(;CA[Big5]PB[Jos\xe9]SZ[9];B[aa])",
		"(;CA[gb18030]PB[Jos\xe9]AB[aa];W[bb])",
		"(;CA[GBK](;B[aa]C[Jos\xe9])(;C[or];B[bb]))",
		"(;CA[gb2312]SZ[3:1];B[aa]C[caf\xe9])",
		"(;CA[gb2312]SZ[3:1]PB[Jos\xe9];B[aa])",
		"(;CA[Shift_JIS]SZ[3:1]PB[\xbf\xc2\xbd\xe0];B[aa])",
	} {
		if _, err := sgf.Read([]byte(text)); !errors.Is(err, sgf.ErrMalformed) || !namesTheEncoding(err) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestHalfCharactersLoseNoMove(t *testing.T) {
	for name, text := range map[string]string{
		"half a character, then a bracket left open": "(;SZ[3:1]C[\x96] [];B[aa])",
		"half a character, then parentheses":         "(;SZ[3:1]C[\xa4]))[];B[aa])",
		"a name cut in the middle of a character":    "(;CA[EUC-KR]PB[\xb9\xd9\xb5]SZ[3:1];B[aa])",
	} {
		if rows := read(t, text).Board.Rows(); !slices.Equal(rows, []string{"B.."}) {
			t.Errorf("%s: board %q", name, rows)
		}
	}
}

func TestEscapedSecondByteLosesNoMove(t *testing.T) {
	got := read(t, "(;CA[Shift_JIS]SZ[3:1]C[\x95\\\\];B[aa])")
	if rows := got.Board.Rows(); !slices.Equal(rows, []string{"B.."}) {
		t.Errorf("board %q", rows)
	}
}
