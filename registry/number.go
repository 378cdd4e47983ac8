package registry

import (
	"strconv"
	"strings"
)

// maxDigits lets every float64 be written out, and keeps 1e999999999 from filling memory.
const maxDigits = 400

// plainNumber rewrites a JSON number exactly, with no exponent and no needless zero or sign.
// It gives "0" and false for one that would take more than maxDigits.
func plainNumber(literal string) (plain string, ok bool) {
	unsigned := strings.TrimPrefix(literal, "-")
	sign := literal[:len(literal)-len(unsigned)]
	mantissa, exponent, hasExponent := strings.Cut(strings.ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")

	digits := strings.TrimLeft(whole+fraction, "0")
	point := len(digits) - len(fraction) // How many digits stand before the decimal point.
	digits = strings.TrimRight(digits, "0")
	if digits == "" {
		return "0", true
	}
	if hasExponent {
		shift, err := strconv.ParseInt(exponent, 10, 16)
		if err != nil {
			return "0", false
		}
		point += int(shift)
	}
	switch {
	case max(point, len(digits), len(digits)-point) > maxDigits:
		return "0", false
	case point <= 0:
		return sign + "0." + strings.Repeat("0", -point) + digits, true
	case point < len(digits):
		return sign + digits[:point] + "." + digits[point:], true
	default:
		return sign + digits + strings.Repeat("0", point-len(digits)), true
	}
}
