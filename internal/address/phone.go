package address

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

const (
	minPhoneDigits, maxPhoneDigits = 7, 15
	maxCountryCodeDigits           = 3
)

var (
	digitRun = regexp.MustCompile(`\+? ?\(?\d(?:[ ()./-]{0,2}\d){6,}`)
	digits   = regexp.MustCompile(`\d+`)
	date     = regexp.MustCompile(`^(?:\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{4})(?: |$)`)
	decimal  = regexp.MustCompile(`^\+?\d+\.\d+$`)
	hours    = regexp.MustCompile(`^(?:[01]\d|2[0-4])[0-5]\d ?- ?(?:[01]\d|2[0-4])[0-5]\d$`)
	// version matches the end of one, after which a plus sign starts a build's number.
	version = regexp.MustCompile(`\d\.\d+$`)

	// These match what joins digits to an identifier. An x after them starts an extension instead.
	identifierStart = regexp.MustCompile(`[A-Za-z_#]-?$`)
	identifierEnd   = regexp.MustCompile(`^[A-Za-wyz_]`)

	// phoneName matches an argument that surely holds phone numbers, and recipientName one that may.
	phoneName     = regexp.MustCompile(`(?i)phone|mobile|msisdn|whatsapp|(?:^|_)(?:tel|fax|sms|cell)(?:$|_|number)`)
	recipientName = regexp.MustCompile(`(?i)^(?:to|cc|number|destination|recipients?|contact)$`)

	// trunkRegions are where a number that is written with no country code, and starts with 0, is looked for.
	trunkRegions = []string{"GB", "DE", "FR", "IT", "NL", "JP", "KR", "CN", "AU", "IN"}
)

// findPhones has libphonenumber judge each run of digits. Most such runs are order numbers, dates or amounts, so
// one with no country code counts only if it is grouped as a phone number is, or if its argument's name says so.
func findPhones(text, name string) (found []Address) {
	for _, place := range digitRun.FindAllStringIndex(text, -1) {
		run := strings.TrimSpace(text[place[0]:place[1]])
		start := place[1] - len(run)
		if date.MatchString(run) || hours.MatchString(run) || isInsideIdentifier(text, start, place[1]) {
			continue
		}
		for candidate := range startsOf(run) {
			if isPhone(candidate, name) {
				found = append(found, Address{Kind: Phone, Key: digitsOf(candidate)})
				break
			}
		}
	}
	return found
}

// startsOf yields a run of digits, and then ever shorter starts of it, since another number may follow a phone number with only a space between them.
func startsOf(run string) iter.Seq[string] {
	return func(yield func(string) bool) {
		const maxWritten = 3 * maxPhoneDigits
		for end := min(len(run), maxWritten); end > 0 && yield(run[:end]); {
			end = strings.LastIndexByte(run[:end], ' ')
		}
	}
}

func isInsideIdentifier(text string, start, end int) bool {
	before := text[max(0, start-maxPhoneDigits):start]
	if text[start] == '+' {
		return version.MatchString(before)
	}
	return identifierStart.MatchString(before) || identifierEnd.MatchString(text[end:])
}

func isPhone(run, name string) bool {
	groups := digits.FindAllString(run, -1)
	all := strings.Join(groups, "")
	if len(all) < minPhoneDigits || len(all) > maxPhoneDigits+len("00") {
		return false
	}
	isRecipient := recipientName.MatchString(name)
	if decimal.MatchString(run) && !isRecipient && !phoneName.MatchString(name) {
		return false
	}
	if run[0] == '+' {
		number, err := phonenumbers.Parse(run, "")
		return err == nil && phonenumbers.IsPossibleNumberWithReason(number) == phonenumbers.IS_POSSIBLE
	}
	if phoneName.MatchString(name) {
		return true
	}
	regions := []string{"US"}
	if all[0] == '0' {
		regions = trunkRegions
	}
	if isRecipient && validNumber("+"+all, "") != nil {
		return true
	}
	if !isRecipient && len(groups) == 1 {
		return false
	}
	return slices.ContainsFunc(regions, func(region string) bool {
		number := validNumber(run, region)
		if number == nil {
			return false
		}
		return isRecipient || strings.HasPrefix(all, "00") || isGroupedAs(number, groups)
	})
}

func validNumber(text, region string) *phonenumbers.PhoneNumber {
	if number, err := phonenumbers.Parse(text, region); err == nil && phonenumbers.IsValidNumber(number) {
		return number
	}
	return nil
}

// isGroupedAs reports whether digits are grouped as the number's own country writes it. North America may put a 1 first.
func isGroupedAs(number *phonenumbers.PhoneNumber, groups []string) bool {
	if groups[0] == "1" {
		groups = groups[1:]
	}
	return slices.Equal(groups, digits.FindAllString(phonenumbers.Format(number, phonenumbers.NATIONAL), -1))
}

// digitsOf leaves out the zeros that start a call within a country or to another.
func digitsOf(run string) string {
	return strings.TrimLeft(strings.Join(digits.FindAllString(strings.Replace(run, "(0)", "", 1), -1), ""), "0")
}

// samePhone allows for one of the two having a country code, as models add one to a number that a person gave without.
func samePhone(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return len(a) >= minPhoneDigits-1 && len(b)-len(a) <= maxCountryCodeDigits && strings.HasSuffix(b, a)
}
