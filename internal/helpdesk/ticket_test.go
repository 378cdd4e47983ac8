package helpdesk_test

import (
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/internal/helpdesk"
)

func TestATicketKeepsOnlyWhatIsFitToShow(t *testing.T) {
	const link = "https://help.example:8443/t/7?a=b&c=%20#top"
	for answer, want := range map[string]helpdesk.Ticket{
		`{"reference":"HD-7","link":"` + link + `","more":[]}`: {Reference: "HD-7", Link: link},
		`{"reference":90071992547409931}`:                      {Reference: "90071992547409931"},
		`{"reference":"Case #12/受付_3"}`:                        {Reference: "Case #12/受付_3"},
		`{"reference":"7","link":"javascript:alert(1)"}`:       {Reference: "7"},
		`{"reference":{"id":7},"link":"https://a.example"}`:    {Link: "https://a.example"},
		`{"reference":"![x](https://a.example/x)"}`:            {},
		`{"reference":"<b>7</b>"}`:                             {},
		`{"reference":"7\n8"}`:                                 {},
		`{"reference":"` + strings.Repeat("7", 65) + `"}`:      {},
		`{"link":"https://a.example/![x](y)"}`:                 {},
		`{"link":"https://help.example@other.example/"}`:       {},
		`{"link":"` + link + strings.Repeat("7", 500) + `"}`:   {},
		`{"link":"https://a.example/t?key=x_"}`:                {Link: "https://a.example/t?key=x%5F"},
		`["HD-7"]`:                                             {},
		`OK`:                                                   {},
		``:                                                     {},
	} {
		if got := helpdesk.ReadTicket([]byte(answer)); got != want {
			t.Errorf("%s gives %+v, want %+v", answer, got, want)
		}
	}
}
