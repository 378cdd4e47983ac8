package registry

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	maxPatternBytes = 32 << 10
	// maxPatternsSize bounds the instructions of one action's patterns. The seven bytes of x{1000} make a thousand.
	maxPatternsSize = 1_000_000
	// matchesPerStep is how many pairs of a byte and an instruction count as one step of a check. It is
	// high because an ordinary pattern tries only a few of its instructions on each byte.
	matchesPerStep = 2000
)

var errPatternsTooLarge = errors.New("the patterns are too large: use fewer counted repeats, and maxLength in their place")

// pattern is a regular expression that is compiled on first use, which a publish never comes to.
type pattern struct {
	source   string
	size     int
	compiled func() *regexp.Regexp
}

func (p *pattern) String() string { return p.source }

func (p *pattern) MatchString(text string) bool { return p.compiled().MatchString(text) }

// newPatternEngine returns the reader of one action's patterns.
func newPatternEngine() jsonschema.RegexpEngine {
	sizes, total := map[string]int{}, 0
	return func(source string) (jsonschema.Regexp, error) {
		if _, known := sizes[source]; !known && total <= maxPatternsSize {
			parsed, err := parsePattern(source)
			if err != nil {
				return nil, err
			}
			sizes[source] = sizeOf(parsed)
			total += sizes[source]
		}
		if total > maxPatternsSize {
			return nil, errPatternsTooLarge
		}
		return &pattern{source, sizes[source], sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })}, nil
	}
}

// CheckPattern fails for a pattern that no schema may have.
func CheckPattern(source string) error {
	_, err := newPatternEngine()(source)
	return err
}

// parsePattern fails for whatever regexp.Compile does.
func parsePattern(source string) (*syntax.Regexp, error) {
	if len(source) > maxPatternBytes {
		return nil, fmt.Errorf("a pattern holds %d KiB at most", maxPatternBytes>>10)
	}
	return syntax.Parse(source, syntax.Perl)
}

// sizeOf is roughly how many instructions a pattern compiles to.
func sizeOf(parsed *syntax.Regexp) int {
	size := 1
	if parsed.Op == syntax.OpLiteral {
		size = len(parsed.Rune)
	}
	for _, part := range parsed.Sub {
		size += sizeOf(part)
	}
	return size * max(1, parsed.Min, parsed.Max)
}

// matchSteps is what it costs a check to match a text. The pattern may be nil.
func matchSteps(against jsonschema.Regexp, text string) int {
	p, given := against.(*pattern)
	if !given {
		return 0
	}
	return 1 + len(text)*p.size/matchesPerStep
}

// checkRegexFormat checks an argument that is itself a pattern, without compiling it.
func checkRegexFormat(value any) (err error) {
	if source, isText := value.(string); isText {
		_, err = parsePattern(source)
	}
	return err
}
