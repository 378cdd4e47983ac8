package main

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	mathrand "math/rand/v2"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/sayso-dev/sayso/internal/document/pdf/pdftest"
)

// A sampleFile makes a file of some size. Sayso's answer to its upload must hold the proof.
type sampleFile func(size int) (data []byte, proof string, err error)

func prepareUpload(name string, sample sampleFile) func(context.Context, *rig, int) (job, error) {
	return func(ctx context.Context, r *rig, size int) (job, error) {
		data, proof, err := sample(size)
		token, tokenErr := r.app.Token(userNamed(rand.Text()))
		return timed(func() error {
			return expect(ctx, http.MethodPost, appURL(r.node, appID)+"/files?name="+name, token, data, proof, 1)
		}), errors.Join(err, tokenErr)
	}
}

// refundRows has a header, and then rows of an id, a date, an amount and a remark.
func refundRows(count int) [][]string {
	random := mathrand.New(mathrand.NewPCG(1, 2)) //nolint:gosec // The same workload on every run.
	rows := [][]string{{"Order", "Date", "Amount", "Reason"}}
	for i := range count {
		rows = append(rows, []string{fmt.Sprint("A-", i), fmt.Sprintf("%d.03.2030", 1+i%28), fmt.Sprintf("%d,%02d", random.IntN(900), i%100), someWords(random, 6)})
	}
	return rows
}

func sampleCSV(rows int) ([]byte, string, error) {
	var data []byte
	for _, row := range refundRows(rows) {
		data = append(data, strings.Join(row, ";")+"\r\n"...)
	}
	return data, fmt.Sprint(`"rows":`, rows), nil
}

func sampleWorkbook(rows int) ([]byte, string, error) {
	var sheet strings.Builder
	for _, row := range refundRows(rows) {
		sheet.WriteString("<row>")
		for _, cell := range row {
			sheet.WriteString(`<c t="inlineStr"><is><t>` + cell + "</t></is></c>")
		}
		sheet.WriteString("</row>")
	}
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range map[string]string{
		"xl/workbook.xml":            `<workbook><sheets><sheet name="Refunds" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="sheet.xml"/></Relationships>`,
		"xl/sheet.xml":               "<worksheet><sheetData>" + sheet.String() + "</sheetData></worksheet>",
	} {
		part, err := archive.Create(name)
		if err == nil {
			_, err = part.Write([]byte(text))
		}
		if err != nil {
			return nil, "", err
		}
	}
	err := archive.Close()
	return data.Bytes(), fmt.Sprint(`"rows":`, rows), err
}

func samplePDF(pages int) ([]byte, string, error) {
	writer, lines := newPageWriter(), make([]string, pages)
	for i := range lines {
		lines[i] = writer.words(12)
	}
	return pdftest.New("Invoices", lines...), fmt.Sprint(`"pages":`, pages), nil
}

func samplePhoto(megapixels int) ([]byte, string, error) {
	side := int(math.Sqrt(float64(megapixels) * 1e6))
	photo := image.NewYCbCr(image.Rect(0, 0, side, side), image.YCbCrSubsampleRatio420)
	for i := range photo.Y {
		photo.Y[i] = uint8((i%side + i/side + i*i%7) % 256) //nolint:gosec // It is under 256.
	}
	var data bytes.Buffer
	err := jpeg.Encode(&data, photo, nil)
	return data.Bytes(), `"kind":"image"`, err
}

// prepareFolderSync times `sayso knowledge sync`. In each run all the pages have changed, or else only one has.
func prepareFolderSync(allChange bool) func(context.Context, *rig, int) (job, error) {
	return func(ctx context.Context, r *rig, pages int) (job, error) {
		a, err := r.addApp(ctx, fmt.Sprint("help-", allChange, "-", pages), appSetup{})
		if err != nil {
			return nil, err
		}
		folder, err := os.MkdirTemp("", "sayso-bench-help-")
		if err != nil {
			return nil, err
		}
		r.onClose(func() { _ = os.RemoveAll(folder) })
		writer, changing := newPageWriter(), pages
		return func() (time.Duration, error) {
			changed := writer.pages(changing * passagesPerPage)
			if !allChange {
				changing = 1
			}
			began := time.Now()
			sent, err := r.syncPages(ctx, a, folder, changed)
			if err == nil && sent != len(changed) {
				err = fmt.Errorf("the sync sent %d pages, and not %d", sent, len(changed))
			}
			return time.Since(began), err
		}, nil
	}
}
