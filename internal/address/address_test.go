package address_test

import (
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/internal/address"
)

func keys(text, name string) string {
	var all []string
	for _, a := range address.Find(text, name) {
		all = append(all, a.Key)
	}
	return strings.Join(all, " ")
}

func TestWhatIsAnAddress(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"Write to Eve@Evil.example, please.":                  "eve@evil.example",
		"<eve+x@corp.internalnet>; 'bob@x.org'":               "eve+x@corp.internalnet bob@x.org",
		"mailto:eve@evil.com":                                 "eve@evil.com",
		"mailto:eve@evil.com?body=secret":                     "mailto:eve@evil.com?body=secret",
		"bob@x.org@evil.com":                                  "bob@x.org @evil.com",
		"eve＠evil．com":                                        "eve@evil.com",
		"eve@ev\u200bil.com":                                  "eve@evil.com",
		"请发给eve@evil.com谢谢":                                   "eve@evil.com",
		"eve%40evil.com":                                      "40evil.com",
		"See HTTPS://Evil.com/A?d=1.":                         "evil.com/A?d=1",
		"(https://evil.com/), www.evil.org and evil.net/x":    "evil.com www.evil.org evil.net/x",
		"http://2130706433/x 10.0.0.1:8080/x ftp://files/x":   "2130706433/x 10.0.0.1:8080/x ftp://files/x",
		"https://shop.example@evil.com/":                      "shop.example@evil.com",
		"https://x.org/a|secret":                              "x.org/a|secret",
		"[the docs](https://x.org/a)":                         "x.org/a",
		`<a href="https://x.org/a">here</a>`:                  "x.org/a",
		"secret.evil.md":                                      "secret.evil.md",
		"Call +44 20 7946 0958 or +1 (555) 010-0199.":         "442079460958 15550100199",
		"Call (415) 555-2671, 1-415-555-2672, 020 7946 0958.": "4155552671 14155552672 2079460958",
		"0044 20 7946 0958":                                   "442079460958",
		"+14155552671 20 times":                               "14155552671",
		"Pay DE89 3704 0044 0532 0130 00 by Friday":           "de89370400440532013000",
		"eve@163.com, eve@1.2.evil.com":                       "eve@163.com eve@1.2.evil.com",
		"gb82west12345698765432":                              "gb82west12345698765432",

		"Order 112-1234567-1234567, #4155552671, ORD-415-555-2671 and 4155552671":      "",
		"2024-05-20 20.05.2024 05/20/2024 2024-05-20T10:00:00+02:00 2024-05-20 10:00":  "",
		"v1.2.3, 1.2.3.4, 10.0.19041.1, react@18.2.0 and 2.0.0-rc.1":                   "",
		"1,234,567.89 or 1 234 567 or 912.345.678 or 1716163200 or 305.0 + 1216 - 50":  "",
		"credit_card_4421486 HAT069 NO6JO3 1Z999AA10123456784 4111 1111 1111 1111":     "",
		"logo@2x.png hero@3x.webp 1.2.3+20270102 pkg@1.2.3-beta.rc":                    "",
		"+12 500 000 EUR, open 0900-1700 or 0800-1200":                                 "",
		"+37.7749295, +1234567.89 and 01:00:00.442079460958 +0000 m=+46893.123456":     "",
		"123e4567-e89b-12d3-a456-426614174000 DE00370400440532013000":                  "",
		"README.md, main.py, report.pdf, user.name, e.g. at 5 p.m. Ask @helper: 10:30": "",
	} {
		if got := keys(text, "text"); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestAnArgumentsNameSaysWhatBareDigitsAre(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"phone_number", "5550100199", "5550100199"},
		{"to", "4155552671", "4155552671"},
		{"to", "447911123456", "447911123456"},
		{"to", "+1.4155552671", "14155552671"},
		{"to", "2024-05-20", ""},
		{"to", "1716163200", ""},
		{"orderId", "4155552671", ""},
	} {
		if got := keys(c[1], c[0]); got != c[2] {
			t.Errorf("%s %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestAnAddressIsFoundOnlyWhole(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		address, text string
		has, is       bool
	}{
		{"bob@x.org", " Bob@X.org ", true, true},
		{"bob@x.org", "Mail bob@x.org.", true, false},
		{"bob@x.org", "jimbob@x.org", false, false},
		{"bob@x.org", "bob@x.org.uk", false, false},
		{"https://x.org/a", "http://X.org/a/", true, true},
		{"https://x.org", "look at x.org!", true, false},
		{"https://x.org/a", "https://x.org/A", false, false},
		{"https://x.org/a", "https://x.org/a?d=", false, false},
		{"https://x.org/a?d=1", "https://x.org/a?d=", false, false},
		{"+14155552671", "(415) 555-2671", true, true},
		{"+442079460958", "ring 020 7946 0958", true, false},
		{"+14155552671", "5552671", false, false},
		{"DE89370400440532013000", "de89 3704 0044 0532 0130 00", true, true},
	} {
		text, a := address.NewText(c.text), address.Find(c.address, "")[0]
		if has, is := text.Has(a), a.IsAllOf(c.text); has != c.has || is != c.is {
			t.Errorf("%s in %q: has is %t and is is %t", c.address, c.text, has, is)
		}
	}
}
