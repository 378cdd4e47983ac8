package address

import (
	"regexp"
	"strings"

	"golang.org/x/text/language"
)

const minIBANLength = 15

var (
	ibanLike       = regexp.MustCompile(`(?i)\b[a-z]{2}\d\d(?:[ -]?[a-z\d]){11,30}\b`)
	ibanSeparators = strings.NewReplacer(" ", "", "-", "")
)

// findIBANs also returns the text without them, since their digits would pass for phone numbers.
func findIBANs(text string) (found []Address, rest string) {
	rest = ibanLike.ReplaceAllStringFunc(text, func(match string) string {
		// The pattern may have run on into the words that follow.
		for end := len(match); end >= minIBANLength; end = strings.LastIndexAny(match[:end], " -") {
			if key := strings.ToLower(ibanSeparators.Replace(match[:end])); isIBAN(key) {
				found = append(found, Address{Kind: IBAN, Key: key})
				return "\n" + match[end:]
			}
		}
		return match
	})
	return found, rest
}

// isIBAN checks the country and the check digits, as ISO 13616 defines them.
func isIBAN(key string) bool {
	if region, err := language.ParseRegion(key[:2]); err != nil || !region.IsCountry() || len(key) < minIBANLength {
		return false
	}
	remainder := 0
	for _, c := range key[4:] + key[:4] {
		if c <= '9' {
			remainder = (remainder*10 + int(c-'0')) % 97
		} else {
			remainder = (remainder*100 + int(c-'a') + 10) % 97
		}
	}
	return remainder == 1
}
