package address

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/xurls/v2"
)

// Link is an e-mail address or a URL, with its place in a word.
type Link struct {
	Address
	Start, End int
}

var (
	// mayBeLink spares most words the large pattern of xurls.
	mayBeLink = regexp.MustCompile(`[\pL\pN][.:@][\pL\pN/\[+]`)
	// email takes any domain, since an internal one is in no list. Scripts that have no spaces are left out of the
	// name, or it would take in the words before it.
	email = regexp.MustCompile(`(?i)[\p{Latin}\p{Cyrillic}\p{Greek}\d._%+'=!#$&-]*@(?:(?:[\pL\pN-]+\.)+(?:xn--[a-z\d-]+|[\p{Latin}\p{Cyrillic}]{2,})|\[[a-f\d.:]+\])`)
	// notHost matches what xurls takes for a host with no scheme and no path, and is far more often something
	// else: a version with four numbers, a file's name, or the path of a field.
	notHost = regexp.MustCompile(`(?i)^(?:[\d.:]+|[\pL\pN_-]+\.(?:md|py|sh|rs|pl|pm|ps|so|ml|mk|cc|tf|zip|mov|java|id|name|email|phone|date|data|total|link|properties))$`)
	// proseResumes matches punctuation after which a sentence goes on with no space, as it does in Chinese and Japanese.
	proseResumes = regexp.MustCompile(`[。，、！？；：）」—…]|[,;!?:)][\p{Han}\p{Hiragana}\p{Katakana}]`)
	web          = regexp.MustCompile(`(?is)^(https?://)?([^/?#]*)(.*)$`)
)

// Links returns the e-mail addresses and URLs in a word, which is a text with no white space.
func Links(word string) (links []Link) {
	if !strings.ContainsAny(word, ".:@") || !mayBeLink.MatchString(word) {
		return nil
	}
	emails := slices.DeleteFunc(email.FindAllStringIndex(word, -1), func(place []int) bool { return isVersioned(word[place[0]:place[1]]) })
	for _, place := range xurls.Relaxed().FindAllStringIndex(word, -1) {
		text := word[place[0]:place[1]]
		// An e-mail address that ends no earlier than the URL is all that xurls has found, unless it lies in the URL's path.
		for len(emails) > 0 && emails[0][1] <= place[0] {
			links, emails = append(links, emailAt(word, emails[0])), emails[1:]
		}
		isEmail := len(emails) > 0 && emails[0][0] < place[1] && emails[0][1] >= place[1] && !strings.ContainsAny(text, "/?")
		if isEmail || notHost.MatchString(text) {
			continue
		}
		for len(emails) > 0 && emails[0][0] < place[1] {
			emails = emails[1:]
		}
		links = append(links, Link{ParseURL(text), place[0], place[1]})
	}
	for _, place := range emails {
		links = append(links, emailAt(word, place))
	}
	return links
}

// isVersioned reports whether a text only looks like an e-mail address, as logo@2x.png and pkg@1.2.3-beta.rc do.
func isVersioned(text string) bool {
	_, domain, _ := strings.Cut(text, "@")
	return unicode.IsDigit(rune(domain[0])) && !xurls.Relaxed().MatchString(domain)
}

// BeforeProse returns a URL without any words that follow it with only punctuation between.
func (link Link) BeforeProse(word string) Link {
	text := word[link.Start:link.End]
	place := proseResumes.FindStringIndex(text)
	if link.Kind != URL || place == nil {
		return link
	}
	return Link{ParseURL(text[:place[0]]), link.Start, link.Start + place[0]}
}

func emailAt(word string, place []int) Link {
	// These may stand in a name, but at its start they are quotation marks or emphasis.
	text := strings.TrimLeft(word[place[0]:place[1]], "'_=")
	return Link{Address{Kind: Email, Key: strings.ToLower(text)}, place[1] - len(text), place[1]}
}

// ParseURL reads a whole text as a URL. Its key has no web scheme, since people leave that out. The key keeps
// the letter case of the path, since a change of case could carry data.
func ParseURL(text string) Address {
	parts := web.FindStringSubmatch(text)
	host := strings.ToLower(parts[2])
	return Address{
		Kind: URL, Key: host + strings.TrimSuffix(parts[3], "/"),
		Origin: cmp.Or(strings.ToLower(parts[1]), "https://") + host, Rest: parts[3],
	}
}

// widened returns a URL together with the rest of its word, if that holds letters or digits.
// Whatever fetches the URL may not stop where xurls does, and would send that rest along.
func (link Link) widened(word string) Address {
	isData := func(r rune) bool { return unicode.IsDigit(r) || unicode.Is(unicode.Latin, r) }
	rest := word[link.End:]
	if cut := strings.IndexAny(rest, `"<>]`); cut >= 0 && link.Start > 0 {
		// The URL is inside markup, which ends here.
		rest = rest[:cut]
	}
	last := strings.LastIndexFunc(rest, isData)
	if link.Kind != URL || last < 0 {
		return link.Address
	}
	_, size := utf8.DecodeRuneInString(rest[last:])
	return ParseURL(word[link.Start : link.End+last+size])
}
