package registry

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

type jsonReader struct {
	decoder *jsontext.Decoder
	data    []byte
	// line is the line on which offset lies. It stays 0 when lines are not wanted.
	line, offset int
	// foldsActions is set for a manifest.
	foldsActions bool
}

// readJSON reads exactly one JSON value, whose first line is numbered firstLine. With 0, no line
// is recorded. Duplicate keys are left for node.faults, which reports them all.
func readJSON(data []byte, firstLine int) (*node, Problems) {
	r := jsonReader{data: data, line: firstLine}
	return r.read()
}

func (r *jsonReader) read() (*node, Problems) {
	r.decoder = jsontext.NewDecoder(bytes.NewBuffer(r.data), jsontext.AllowDuplicateNames(true))
	root, err := r.value()
	if err != nil {
		return nil, r.explain(err)
	}
	if rest := bytes.TrimLeft(r.data[r.decoder.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return nil, Problems{problemAt("", r.lineAt(len(r.data)-len(rest)), "invalid JSON: text follows the end of the value")}
	}
	return root, nil
}

func (r *jsonReader) value() (*node, error) {
	token, err := r.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &node{kind: token.Kind(), line: r.lineAt(int(r.decoder.InputOffset()))}
	switch n.kind {
	case objectNode:
		for r.decoder.PeekKind() != '}' {
			key, err := r.decoder.ReadToken()
			if err != nil {
				return nil, err
			}
			m := member{key: key.String(), line: r.lineAt(int(r.decoder.InputOffset()))}
			if m.value, err = r.value(); err != nil {
				return nil, err
			}
			n.members = append(n.members, m)
		}
	case listNode:
		folds := r.foldsActions && r.decoder.StackDepth() == levelsAboveAction && r.decoder.StackPointer() == "/actions"
		for r.decoder.PeekKind() != ']' {
			start := r.decoder.InputOffset()
			item, err := r.value()
			if err != nil {
				return nil, err
			}
			if folds {
				item = fold(item, r.data[start:r.decoder.InputOffset()])
			}
			n.items = append(n.items, item)
		}
	default:
		n.text = token.String()
		return n, nil
	}
	_, err = r.decoder.ReadToken()
	return n, err
}

func (r *jsonReader) lineAt(offset int) int {
	if offset = min(offset, len(r.data)); r.line > 0 && offset > r.offset {
		r.line += bytes.Count(r.data[r.offset:offset], []byte("\n"))
		r.offset = offset
	}
	return r.line
}

func (r *jsonReader) explain(err error) Problems {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Problems{problemAt("", r.lineAt(len(r.data)), "invalid JSON: it is cut off before its end")}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return Problems{problemAt("", r.lineAt(int(syntax.ByteOffset)), "invalid JSON: %v", syntax.Err)}
	}
	return Problems{problemAt("", r.line, "invalid JSON: %v", err)}
}
