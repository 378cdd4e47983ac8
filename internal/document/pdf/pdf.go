// Package pdf reads the text of PDF files with PDFium, the reader in Chrome. PDFium runs as WebAssembly, so a hostile
// file can reach neither the disk nor the network, and can be stopped when it has had its share of time and memory.
package pdf

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// The reasons for which a file cannot be read. Their messages are fit to show to whoever brought it.
var (
	ErrPassword = errors.New("the PDF needs a password: save a copy without one")
	ErrDamaged  = errors.New("the PDF is damaged, or is not a PDF: save it again")
	ErrTooLarge = errors.New("the PDF is too large to read")
)

// maxTextBytes bounds the text of one file. A page of dense print has about 5 kB.
const maxTextBytes = 16 << 20

// Document is the text of a PDF.
type Document struct {
	// Title is the title in the file's properties, which is often empty.
	Title string
	// Pages has the text of each page. That of a scanned page is empty.
	Pages []string
}

// Read returns the text of a PDF. It refuses one of more than maxPages pages before it reads any.
func Read(ctx context.Context, data []byte, maxPages int) (Document, error) {
	var doc Document
	err := withFile(ctx, data, func(f file) (err error) {
		doc, err = f.read(maxPages)
		return err
	})
	return doc, err
}

// file is a PDF that is open in an instance of PDFium.
type file struct {
	reader pdfium.Pdfium
	handle references.FPDF_DOCUMENT
}

func (f file) read(maxPages int) (Document, error) {
	pages, err := f.reader.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: f.handle})
	if err != nil {
		return Document{}, err
	}
	count := pages.PageCount
	if count > maxPages {
		return Document{}, fmt.Errorf("%w: it has %d pages, so split it into files of at most %d", ErrTooLarge, count, maxPages)
	}
	doc := Document{Title: f.title(), Pages: make([]string, count)}
	size := 0
	for i := range doc.Pages {
		page, err := f.reader.GetPageText(&requests.GetPageText{Page: requests.Page{ByIndex: &requests.PageByIndex{Document: f.handle, Index: i}}})
		if err != nil {
			return Document{}, err
		}
		if size += len(page.Text); size > maxTextBytes {
			return Document{}, fmt.Errorf("%w: it has over %d MiB of text, so split it", ErrTooLarge, maxTextBytes>>20)
		}
		doc.Pages[i] = strings.TrimSpace(plain.Replace(page.Text))
	}
	return doc, nil
}

// title is empty for a file that has no properties, for which PDFium gives an error.
func (f file) title() string {
	title, err := f.reader.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: f.handle, Tag: "Title"})
	if err != nil {
		return ""
	}
	return strings.TrimSpace(plain.Replace(title.Value))
}

// plain rejoins the words that were hyphenated at the end of a line, which PDFium marks with U+0002 or U+FFFE. It also
// drops NUL, which Postgres cannot store.
var plain = strings.NewReplacer("\r\n", "\n", "\x02", "", "\ufffe", "", "\x00", "")
