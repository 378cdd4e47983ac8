package table

import (
	"net/netip"
	"regexp"
	"strings"

	"golang.org/x/text/width"
)

// maxExactDigits is how many digits a spreadsheet or a float keeps. A longer whole number is an id.
const maxExactDigits = 15

// numeral is a cell's text, read as a number in both of the ways that the world writes them.
type numeral struct {
	// byPoint and byComma are JSON numbers, given that decimal mark. Each is empty if the text makes no sense with it.
	byPoint, byComma string
	// unit is a currency, or "%".
	unit string
	// isID is true for digits that are no quantity, such as 007 or a phone number.
	isID bool
}

func (n numeral) isNumber() bool { return n.byPoint != "" || n.byComma != "" || n.isID }

// isAmbiguous is true for the likes of 1,234.
func (n numeral) isAmbiguous() bool {
	return n.byPoint != "" && n.byComma != "" && n.byPoint != n.byComma
}

const currencies = `(?:US|CA|AU|NZ|HK|[ACR])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|MXN|SEK|NOK|DKK|PLN|CZK|kr\.?|zł|Kč`

var (
	// amountForm has what stands before the digits, the digits, and what follows them.
	amountForm = regexp.MustCompile(`^([-+(]?) ?(?:(` + currencies + `) ?)?([-(]?)([.,]?\d(?:[\d.,' ]*\d)?)([eE][-+]\d\d?)?([-)]?) ?(%|` + currencies + `)?(\)?)$`)
	// A thousands separator makes groups of three, or of two and then three as in India.
	pointForm = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:(?:,\d{3})+|(?: \d{3})+|(?:'\d{3})+)|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$`)
	commaForm = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:(?:\.\d{3})+|(?: \d{3})+|(?:'\d{3})+))(?:,(\d+))?$`)

	typography = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'", "−", "-", "–", "-")
	ungrouped  = strings.NewReplacer(",", "", ".", "", " ", "", "'", "")
)

func parseNumeral(text string) numeral {
	const maxBytes = 60
	if text == "" || len(text) > maxBytes {
		return numeral{}
	}
	text = width.Fold.String(text) // East Asian keyboards type wide digits.
	if digits := strings.TrimPrefix(text, "+"); digits != "" && strings.Trim(digits, "0123456789") == "" {
		isPadded := len(digits) > 1 && digits[0] == '0'
		isPhone := digits != text && len(digits) >= 8
		if isPadded || isPhone || len(digits) > maxExactDigits {
			return numeral{isID: true}
		}
		return numeral{byPoint: digits, byComma: digits}
	}
	if !strings.ContainsAny(text, "0123456789") {
		return numeral{}
	}
	parts := partsOfAmount(text)
	if parts == nil {
		return numeral{}
	}
	digits, exponent := parts[4], parts[5]
	_, err := netip.ParseAddr(digits)
	if isAddress, hasTwoUnits := err == nil, parts[2] != "" && parts[7] != ""; isAddress || hasTwoUnits {
		return numeral{}
	}
	n := numeral{unit: parts[2] + parts[7]}
	sign := ""
	switch parts[1] + parts[3] + parts[6] + parts[8] {
	case "", "+":
	case "-", "()": // Accountants put a negative amount in brackets.
		sign = "-"
	default:
		return numeral{}
	}
	read := func(form *regexp.Regexp) string {
		number := form.FindStringSubmatch(digits)
		if number == nil {
			return ""
		}
		whole, fraction := ungrouped.Replace(number[1]), number[2]
		if n.unit == "%" {
			whole = "00" + whole
			whole, fraction = whole[:len(whole)-2], whole[len(whole)-2:]+fraction
		}
		if whole = strings.TrimLeft(whole, "0"); whole == "" {
			whole = "0"
		}
		return sign + strings.TrimSuffix(whole+"."+fraction, ".") + exponent
	}
	n.byPoint, n.byComma = read(pointForm), read(commaForm)
	if exponent != "" && n.isAmbiguous() { // Scientific notation has no thousands.
		if strings.Contains(digits, ".") {
			n.byComma = ""
		} else {
			n.byPoint = ""
		}
	}
	return n
}

// partsOfAmount returns the submatches of amountForm, or nil. That pattern is slow, and most amounts have no sign or unit for it to find.
func partsOfAmount(text string) []string {
	if isBare := strings.Trim(text, "0123456789.,") == ""; isBare {
		return []string{4: text, 8: ""}
	}
	return amountForm.FindStringSubmatch(typography.Replace(text))
}
