package apitest

import (
	"mime/multipart"
	"strings"

	"github.com/go-json-experiment/json"
)

// Speech is one part that a run read aloud, with its chunks joined.
type Speech struct {
	Part       int    `json:"part"`
	Text       string `json:"text"`
	CardID     string `json:"cardId"`
	Audio      []byte `json:"audio"`
	SampleRate int    `json:"sampleRate"`
	Failed     bool   `json:"failed"`
}

// Utter sends a recording, and returns once the server has accepted it. The card may be nil.
func (c *Chat) Utter(recording []byte, card *Card) *Run {
	c.install.t.Helper()
	return newRun(c.install.t, c.Node.open("POST", c.VoicePath(card), c.Token(), string(recording), "Content-Type", "audio/wav")) //nolint:bodyclose // The run closes it.
}

// UtterForm is Utter with a form of the given parts.
func (c *Chat) UtterForm(parts Input, card *Card) *Run {
	c.install.t.Helper()
	body, contentType := Form(parts)
	return newRun(c.install.t, c.Node.open("POST", c.VoicePath(card), c.Token(), body, "Content-Type", contentType)) //nolint:bodyclose // The run closes it.
}

// VoicePath is where the chat's utterances go, about a card or nil.
func (c *Chat) VoicePath(card *Card) string {
	path := App + "/threads/" + c.Thread + "/voice?locale=en-GB"
	if card != nil {
		path += "&card=" + card.ID
	}
	return path
}

// Form encodes parts. One that is neither bytes nor a string is sent as JSON.
func Form(parts Input) (body, contentType string) {
	var encoded strings.Builder
	form := multipart.NewWriter(&encoded)
	for name, value := range parts {
		part, _ := form.CreateFormField(name)
		switch value := value.(type) {
		case []byte:
			_, _ = part.Write(value)
		case string:
			_, _ = part.Write([]byte(value))
		default:
			_ = json.MarshalWrite(part, value)
		}
	}
	_ = form.Close()
	return encoded.String(), form.FormDataContentType()
}

// Said returns the text of each part so far.
func (r *Run) Said() (texts []string) {
	for _, speech := range r.Speech {
		texts = append(texts, speech.Text)
	}
	return texts
}

func (r *Run) applyCustom(e event) {
	var err error
	var chunk Speech
	switch e.Name {
	case "sayso.transcript":
		err = json.Unmarshal(e.Value, &r.Transcript)
	case "sayso.speech":
		err = json.Unmarshal(e.Value, &chunk)
		if last := len(r.Speech) - 1; last >= 0 && r.Speech[last].Part == chunk.Part {
			chunk.Audio, r.Speech = append(r.Speech[last].Audio, chunk.Audio...), r.Speech[:last]
		}
		r.Speech = append(r.Speech, chunk)
	}
	if err != nil {
		r.t.Fatalf("%v: %s", err, e.Value)
	}
}
