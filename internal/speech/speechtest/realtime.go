package speechtest

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"
)

func (s *Server) realtime(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	send := func(kind, field string, value any) {
		event, _ := json.Marshal(map[string]any{"type": kind, field: value})
		_ = socket.Write(r.Context(), websocket.MessageText, event)
	}
	send("session.created", "session", map[string]string{"type": "realtime"})
	for {
		_, event, err := socket.Read(r.Context())
		if err != nil {
			return
		}
		asked := gjson.GetBytes(event, "response")
		text := asked.Get("input.0.content.0.text").Str
		voicing, _ := next(s, Request{
			Key: r.Header.Get("Authorization"), Model: r.URL.Query().Get("model"), Voice: asked.Get("audio.output.voice").Str, Text: text,
		}, &s.voicings)
		switch {
		case voicing.Fail:
			send("error", "error", map[string]string{"message": "A scripted failure."})
		case voicing.Hang != nil:
			s.Hanging <- struct{}{}
			_, _, _ = socket.Read(r.Context())
			close(voicing.Hang)
		default:
			said := cmp.Or(voicing.Reworded, text)
			// An odd size splits samples between events.
			for chunk := range slices.Chunk(Sound(said), 15) {
				send("response.output_audio.delta", "delta", chunk)
			}
			send("response.output_audio_transcript.done", "transcript", said)
			send("response.done", "response", map[string]string{"status": "completed"})
		}
	}
}
