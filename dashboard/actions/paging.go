package actions

import (
	"fmt"
	"strconv"

	"github.com/sayso-dev/sayso/dashboard/ui"
)

const pageSize = 50

// paged is the part of a list that the query's "page" asks for.
type paged[T any] struct {
	items            []T
	first, total     int
	previous, beyond string
}

// pageOf returns the page that the query asks for. A page past the end gives the last one, since the list may have shrunk.
func pageOf[T any](r *ui.Request, all []T) paged[T] {
	asked, _ := strconv.Atoi(r.URL.Query().Get("page"))
	last := max(1, (len(all)+pageSize-1)/pageSize)
	number := min(max(asked, 1), last)
	first := (number - 1) * pageSize
	page := paged[T]{items: all[first:min(first+pageSize, len(all))], first: first, total: len(all)}
	if number > 1 {
		page.previous = r.With("page", strconv.Itoa(number-1))
	}
	if number < last {
		page.beyond = r.With("page", strconv.Itoa(number+1))
	}
	return page
}

// span says which items the page has.
func (p paged[T]) span(noun string) string {
	if len(p.items) == p.total {
		return count(p.total, noun)
	}
	return fmt.Sprintf("%d to %d of %s", p.first+1, p.first+len(p.items), count(p.total, noun))
}
