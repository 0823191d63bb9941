package stackfile

import (
	"reflect"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/late"
)

type m = map[string]any

// sample has a field of every kind that can be decoded.
type sample struct {
	Text     string            `yaml:"text"`
	Flag     bool              `yaml:"flag"`
	Count    int8              `yaml:"count"`
	Size     uint              `yaml:"size"`
	Ratio    float64           `yaml:"ratio"`
	List     []string          `yaml:"list"`
	Labels   map[string]string `yaml:"labels"`
	Values   m                 `yaml:"values"`
	Objects  []m               `yaml:"objects"`
	Anything any               `yaml:"anything"`
	Child    *sample           `yaml:"child"`
	Children map[string]sample `yaml:"children"`
	Hidden   string            `yaml:"-"`
	inlined  `yaml:",inline"`

	_ struct{} `yaml:"reserved"`
}

type inlined struct {
	Extra string `yaml:"extra"`
}

// parseConfig parses a file with these lines below config:, so that the first is line 2.
func parseConfig(lines string) *File {
	return Parse("f.yaml", []byte("config:\n  "+strings.ReplaceAll(lines, "\n", "\n  ")+"\n"))
}

// wantProblem wants no problem for "", and else exactly one, which contains the parts between the "…".
func wantProblem(t *testing.T, f *File, want string) {
	t.Helper()
	problems := f.Problems()
	ok := len(problems) == min(1, len(want))
	if ok && want != "" {
		for part := range strings.SplitSeq(want, "…") {
			ok = ok && strings.Contains(problems[0].String(), part)
		}
	}
	if !ok {
		t.Errorf("got %q, want %q", problems, want)
	}
}

func TestValuesAreDecoded(t *testing.T) {
	for config, want := range map[string]sample{
		"keelson:text: a\nextra: b\nreserved: [1]":                           {Text: "a", inlined: inlined{"b"}},
		"text: 111111111111":                                                 {Text: "111111111111"},
		`child: {list: '["a", ""]', labels: " {}", text: "[a]"}`:             {Child: &sample{List: []string{"a", ""}, Labels: map[string]string{}, Text: "[a]"}},
		"flag: ''\ncount: ''\nlist: ''\nchild: ''\nvalues: ''\nanything: ''": {},
		"text: 2026-01-01":                                                   {Text: "2026-01-01"},
		"text: no":                                                           {Text: "no"},
		"flag: \"true\"\ncount: \"-3\"\nsize: 4":                             {Flag: true, Count: -3, Size: 4},
		"ratio: 0.5\nanything: [1]":                                          {Ratio: 0.5, Anything: []any{int64(1)}},
		`child: '{"text": "1.30", "list": ["a"]}'`:                           {Child: &sample{Text: "1.30", List: []string{"a"}}},
		"labels: &l {text: a, extra: b}\nchild: {extra: c, <<: [*l]}":        {Labels: map[string]string{"text": "a", "extra": "b"}, Child: &sample{Text: "a", inlined: inlined{"c"}}},
		`values: {a: null, b: false, c: 0, d: "", e: {}, f: [], g: 1.5, h: "no", i: [~], secure: true}`: {Values: m{
			"a": nil, "b": false, "c": int64(0), "d": "", "e": m{}, "f": []any{}, "g": 1.5, "h": "no", "i": []any{nil}, "secure": true,
		}},
	} {
		var got sample
		f := parseConfig(config)
		Decoder{}.Decode(f.At(), &got)
		if !reflect.DeepEqual(got, want) || f.Failed() {
			t.Errorf("%s: got %+v, %v", config, got, f.Problems())
		}
	}
}

func TestWrongValuesAreRefusedWithLineKeyAndFix(t *testing.T) {
	for config, want := range map[string]string{
		"flag: true\nchild:\n  txet: a":  "f.yaml:4: keelson:child.txet: unknown key…fix: did you mean text?",
		"zzzzzz: a":                      "unknown key…use one of: anything, child,",
		"child.text: a":                  `keelson:["child.text"]: unknown key…--path`,
		"keelson:child:text: a":          "unknown key…use one of",
		"child: {keelson:text: a}":       "indent it like the other",
		"keelson: {text: a}":             "start each key with keelson:",
		"text\u200b: a":                  "invisible character U+200B",
		"text: 2026-01-01":               `warning: keelson:text…quote it: "2026-01-01"`,
		"child: {count: ''}":             `keelson:child.count: "" is not a number`,
		"text: 1.30":                     `keelson:text…quote it: "1.30"`,
		"text: 011111111111":             `quote it: "011111111111"`,
		"text: 089999999999":             `quote it: "089999999999"`,
		"text: [a]":                      "must be a single value",
		"flag: yes":                      "write true or false",
		"count: 128":                     "not a number that fits",
		"count: 010":                     "leading zeros",
		"size: -1":                       "not a number that fits",
		"ratio: nan":                     "not a number that fits",
		"list: a":                        "must be a list",
		"list:\n- a\n-":                  "f.yaml:4: keelson:list[1]: this item is empty",
		"labels: [a]":                    "must be a map",
		"values: a":                      "must be a map",
		"values: {tag: 1.10}":            `keelson:values.tag…"1.10"`,
		"values: {mode: 0644}":           `"0644"`,
		"values: {id: 9007199254740993}": "other digits",
		"values: {a.b: [.inf]}":          `keelson:values["a.b"][0]`,
		"values: {enabled: no}":          "keelson:values.enabled: Helm reads no as a boolean",
		"text: {secure: AAA}":            "is encrypted…--plaintext",
		"values: {a: {secure: AAA}}":     "keelson:values.a: is encrypted",
	} {
		t.Run(config, func(t *testing.T) {
			f := parseConfig(config)
			Decoder{}.Decode(f.At(), &sample{})
			wantProblem(t, f, want)
		})
	}
}

func TestDecodingLaysTheFileOverDefaultsWithoutChangingThem(t *testing.T) {
	defaults := func() sample {
		return sample{
			Text: "kept", Flag: true, Count: 1, List: []string{"a", "b"}, Values: m{"a": m{"x": 1}},
			Child: &sample{Text: "kept"}, Children: map[string]sample{"a": {Text: "kept"}},
		}
	}
	shared := defaults()
	got := shared
	Decoder{}.Decode(parseConfig("text:\nflag: false\ncount: 0\nlist: [c]\nvalues: {a: {z: null}}\nchild: {size: 1}\nchildren: {a: {size: 1}, b: }").At(), &got)
	want := sample{
		Text: "kept", List: []string{"c"}, Values: m{"a": m{"x": 1, "z": nil}},
		Child: &sample{Text: "kept", Size: 1}, Children: map[string]sample{"a": {Text: "kept", Size: 1}, "b": {}},
	}
	if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(shared, defaults()) {
		t.Errorf("got %+v, and left the defaults as %+v", got, shared)
	}
}

func TestSecretsDecodeAsMarksThatLeadBackToTheirKeys(t *testing.T) {
	var got sample
	f := parseConfig("text: {secure: AAA}\nvalues: {a.b: [{secure: BBB}]}\nflag: {secure: CCC}")
	Decoder{Secrets: true}.Decode(f.At(), &got)
	wantProblem(t, f, "keelson:flag: is encrypted")
	key, _ := late.SecretKey(late.NamesIn(got.Values)[0])
	if got.Text != late.Secret("keelson:text") || !reflect.DeepEqual(f.Secrets()[key], []string{"values", "a.b", "0"}) {
		t.Errorf("got %+v, and the secrets %q", got, f.Secrets())
	}
}

func TestAMisspeltKeyIsNotAlsoReportedAsMissing(t *testing.T) {
	f := parseConfig("txet: a")
	Decoder{}.Decode(f.At(), &sample{})
	f.At("text").Refuse("set it", "is required")
	wantProblem(t, f, "did you mean text?")
}
