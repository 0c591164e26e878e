package javaregex

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The SQL suite holds this package to Java's own results.

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// randomPattern matches no empty text, and repeats nothing that does. Java and RE2 agree on those.
func randomPattern(random *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(random, "a", "b", "é", "ab", "[ab]", "[^a]", `\w`, ".", "😀")
	}
	a, b := randomPattern(random, depth-1), randomPattern(random, random.IntN(depth))
	if depth == 1 && random.IntN(2) == 0 {
		a = pick(random, ".", "[^b]", "[aé]")
	} else {
		a = pick(random, "(", "(?:") + a + ")"
	}
	optional, lazy := pick(random, "*", "?", "{0,2}"), pick(random, "", "", "?")
	return pick(random, a+b, "(?:"+a+"|"+b+")", a+pick(random, "+", "{2}", "{1,3}", "{2,}")+lazy, a+optional+lazy+b, b+a+optional+lazy)
}

func TestMatchesAreThoseOfRE2WhereTheTwoAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var m Matcher
	for range 500 {
		source := randomPattern(random, 1+random.IntN(3))
		pattern, err := Compile(source)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		oracle := regexp.MustCompile(source)
		for range 6 {
			text := ""
			for range random.IntN(12) {
				text += pick(random, "a", "a", "b", "é", "😀")
			}
			var got []string
			for m.Reset(pattern, text); m.Find(); {
				for group := range pattern.Groups() + 1 {
					part, _ := m.Group(group)
					got = append(got, part)
				}
			}
			if want := slices.Concat(oracle.FindAllStringSubmatch(text, -1)...); !slices.Equal(got, want) {
				t.Fatalf("%s in %s finds %q, want %q", source, text, got, want)
			}
		}
	}
}

func TestWhatCannotRunIsRefusedByName(t *testing.T) {
	for source, want := range map[string]string{
		`a(?=b)`: "lookahead", `(?<!a)b`: "lookbehind", `(a)\1`: "backreference", `(?<n>a)\k<n>`: "backreference", `a++`: "possessive", `a{1,2}+`: "possessive",
		`(?>a)`: "atomic", `\Ga`: `\G`, `\p{InGreek}`: `\p{InGreek}`, `(?d)a`: "(?d)", `\N{DIGIT ONE}`: `\N`, `[a&&]`: "&&",
		`((a{1000}){1000}){1000}`: "over 50000 parts", `(){2000000000}`: "over 50000 parts", strings.Repeat("(", 1000): "deep", strings.Repeat("[", 1000): "deep",
	} {
		if _, err := Compile(source); err == nil || errors.Is(err, ErrSyntax) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gives %v, want a refusal of %s", source, err, want)
		}
	}
}

func TestAnyPatternCompilesOrIsRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := strings.Fields(`( ) (? [ ] ^ $ | * + ? { } 1 , - && \ \Q \E \x \u \p \0 \c \b : x i é a # <`)
	var m Matcher
	for range 5000 {
		source := ""
		for range 1 + random.IntN(7) {
			source += pick(random, pieces...)
		}
		if pattern, err := Compile(source); err == nil {
			matches := 0
			for m.Reset(pattern, "aé1"); m.Find(); {
				if matches++; matches > 4 {
					t.Fatalf("%s matches more often than the text has places", source)
				}
			}
		}
	}
}

// With plain backtracking, or a fresh start at each match, these would not end.
func TestSearchesAreLinear(t *testing.T) {
	text := strings.Repeat("a", 120_000)
	var m Matcher
	for source, want := range map[string]int{`(a*)*b`: 0, `(a|aa)+b`: 0, `a.*b|a`: len(text), `.*.*.*b`: 0} {
		pattern, _ := Compile(source)
		got := 0
		for m.Reset(pattern, text); m.Find(); {
			got++
		}
		if got != want || m.Err() != nil {
			t.Errorf("%s has %d matches and the error %v, want %d", source, got, m.Err(), want)
		}
	}
	pattern, _ := Compile(`a{0,5000}`)
	if m.Reset(pattern, text); m.Find() || !errors.Is(m.Err(), ErrTooLong) {
		t.Errorf("a search that needs 75 MB gives %v", m.Err())
	}
}
