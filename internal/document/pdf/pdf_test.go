package pdf_test

import (
	"context"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sayso-dev/sayso/internal/document/pdf"
	"github.com/sayso-dev/sayso/internal/document/pdf/pdftest"
)

func TestAtSizeAPDFIsReadOrRefusedWithItsReason(t *testing.T) {
	file := pdftest.New("Terms", "Refunds take five days.", "", "Ask us.")
	stopped, stop := context.WithCancel(t.Context())
	stop()
	// Each refusal must free its sandbox, or the reads below would wait for ever.
	for name, c := range map[string]struct {
		ctx      context.Context
		data     []byte
		maxPages int
		want     error
	}{
		"too many pages": {t.Context(), file, 2, pdf.ErrTooLarge},
		"cut short":      {t.Context(), file[:40], 3, pdf.ErrDamaged},
		"empty":          {t.Context(), nil, 3, pdf.ErrDamaged},
		"cancelled":      {stopped, file, 3, context.Canceled},
	} {
		if _, err := pdf.Read(c.ctx, c.data, c.maxPages); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	got, err := pdf.Read(t.Context(), file, 3)
	if diff := cmp.Diff(pdf.Document{Title: "Terms", Pages: []string{"Refunds take five days.", "", "Ask us."}}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}

}
