package ui

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/fault"
)

// maxUploadFields leaves room for the review of the largest import, which has a few fields for each action.
const maxUploadFields = 100_000

// Upload adds the target of a multipart form that may hold maxBytes. A file's content is read like
// any other field.
func (rt *Router) Upload(pattern string, right accounts.Right, maxBytes int64, handle Handler) {
	rt.uploads[http.MethodPost+" "+pattern] = true
	rt.Post(pattern, right, func(r *Request) error {
		if err := r.readUpload(maxBytes); err != nil {
			return err
		}
		return handle(r)
	})
}

func (r *Request) readUpload(maxBytes int64) error {
	r.Body = http.MaxBytesReader(r.W, r.Body, maxBytes)
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return r.readForm()
	}
	// ParseMultipartForm would stop at 1,000 fields, and put files on the disk.
	parts, err := r.MultipartReader()
	r.PostForm = url.Values{}
	buffer := make([]byte, 32<<10)
	for fields := 0; err == nil; fields++ {
		if fields > maxUploadFields {
			return fault.New(fault.TooLarge, "form_too_large", "This form holds %d fields at most. Go back and send fewer.", maxUploadFields)
		}
		err = r.readPart(parts, buffer)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fault.New(fault.TooLarge, "form_too_large", "This form holds %d MB at most. Go back and send less.", maxBytes>>20)
	} else if err != io.EOF { //nolint:errorlint // A wrapped EOF is a form that broke off.
		return fault.Or(err, errFormUnreadable)
	}
	return nil
}

func (r *Request) readPart(parts *multipart.Reader, buffer []byte) error {
	part, err := parts.NextPart()
	if err != nil {
		return err
	}
	var content strings.Builder
	_, err = io.CopyBuffer(&content, part, buffer)
	r.PostForm.Add(part.FormName(), content.String())
	return err
}
