package speech

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/bits"
	"time"
)

// ErrFormat means that bytes are not a recording whose length can be read.
var ErrFormat = errors.New("not WAV, WebM, or Ogg with Opus or Vorbis")

// Recording is one utterance, in memory.
type Recording struct {
	Length time.Duration

	data   []byte
	format string
}

// ReadRecording finds a recording's format and length from its bytes. It measures the sound itself,
// because a recorder that writes while it listens puts no length in the header.
func ReadRecording(data []byte) (*Recording, error) {
	var format string
	var seconds float64
	var ok bool
	switch string(data[:min(4, len(data))]) {
	case "RIFF":
		format = "wav"
		seconds, ok = wavSeconds(data)
	case "OggS":
		format = "ogg"
		seconds, ok = oggSeconds(data)
	case "\x1a\x45\xdf\xa3":
		format = "webm"
		seconds, ok = webmSeconds(data)
	}
	if !ok {
		return nil, ErrFormat
	}
	return &Recording{Length: time.Duration(min(seconds, 1e6) * float64(time.Second)), data: data, format: format}, nil
}

// wavFormat is the start of a WAV's fmt chunk.
type wavFormat struct {
	Encoding, Channels   uint16
	Rate, BytesPerSecond uint32
	BlockSize, Bits      uint16
}

type wavHeader struct {
	wavFormat
	// size is how many bytes of samples follow, at most.
	size int64
}

// readWAVHeader reads up to the first sample.
func readWAVHeader(from io.Reader) (header wavHeader, err error) {
	var riff [12]byte
	if _, err := io.ReadFull(from, riff[:]); err != nil || string(riff[:4]) != "RIFF" || string(riff[8:]) != "WAVE" {
		return header, ErrFormat
	}
	for chunk := riff[:8]; err == nil; {
		if _, err := io.ReadFull(from, chunk); err != nil {
			break
		}
		size := int64(binary.LittleEndian.Uint32(chunk[4:]))
		body := io.LimitReader(from, size+size&1)
		switch string(chunk[:4]) {
		case "fmt ":
			err = binary.Read(body, binary.LittleEndian, &header.wavFormat)
		case "data":
			if header.size = size; size == 0 {
				header.size = math.MaxInt64
			}
			if header.Rate == 0 || header.Channels == 0 || header.Bits == 0 {
				return header, ErrFormat
			}
			return header, nil
		}
		_, _ = io.Copy(io.Discard, body)
	}
	return header, ErrFormat
}

func wavSeconds(data []byte) (float64, bool) {
	rest := bytes.NewReader(data)
	wav, err := readWAVHeader(rest)
	return float64(min(wav.size, int64(rest.Len()))) * 8 / (float64(wav.Rate) * float64(wav.Channels) * float64(wav.Bits)), err == nil
}

// oggSeconds adds up the streams of a file, each by the last position that its pages state.
func oggSeconds(data []byte) (seconds float64, ok bool) {
	const headerSize, firstPage = 27, 2
	var rate, stream float64
	for len(data) >= headerSize && string(data[:4]) == "OggS" && len(data) >= headerSize+int(data[26]) {
		segments := data[headerSize : headerSize+int(data[26])]
		body, size := data[headerSize+len(segments):], 0
		for _, segment := range segments {
			size += int(segment)
		}
		if data[5]&firstPage != 0 {
			seconds, stream, rate = seconds+stream, 0, oggRate(body)
		}
		if rate == 0 {
			return 0, false
		}
		if position := binary.LittleEndian.Uint64(data[6:]); position != math.MaxUint64 {
			stream = max(stream, float64(position)/rate)
		}
		data = body[min(size, len(body)):]
	}
	return seconds + stream, rate != 0
}

func oggRate(first []byte) float64 {
	switch {
	case bytes.HasPrefix(first, []byte("OpusHead")):
		return 48_000
	case bytes.HasPrefix(first, []byte("\x01vorbis")) && len(first) >= 16:
		return float64(binary.LittleEndian.Uint32(first[12:]))
	default:
		return 0
	}
}

// These are the ids of the WebM elements that a recording's length depends on.
const (
	webmSegment, webmInfo, webmCluster, webmBlockGroup = 0x18538067, 0x1549a966, 0x1f43b675, 0xa0
	webmTimeScale, webmClusterTime                     = 0x2ad7b1, 0xe7
	webmSimpleBlock, webmBlock                         = 0xa3, 0xa1
)

// webmSeconds returns the time from the first block to the last. It ignores the sizes of the elements
// that hold others, because MediaRecorder leaves those unknown.
func webmSeconds(data []byte) (float64, bool) {
	scale, cluster, first, last := 1e6, 0.0, math.Inf(1), math.Inf(-1)
	for len(data) > 0 {
		id, rest := cutVarint(data)
		size, rest := cutVarint(rest)
		if len(size) == 0 {
			break
		}
		data = rest
		element := bigEndian(id)
		if element == webmSegment || element == webmInfo || element == webmCluster || element == webmBlockGroup {
			continue
		}
		body := data[:min(bigEndian(size)&^(1<<(7*len(size))), uint64(len(data)))]
		data = data[len(body):]
		switch element {
		case webmTimeScale:
			scale = float64(bigEndian(body))
		case webmClusterTime:
			cluster = float64(bigEndian(body))
		case webmSimpleBlock, webmBlock:
			if _, block := cutVarint(body); len(block) >= 2 {
				at := cluster + float64(int16(binary.BigEndian.Uint16(block))) //nolint:gosec // The offset is signed.
				first, last = min(first, at), max(last, at)
			}
		}
	}
	return (last - first) * scale / 1e9, first <= last && scale > 0
}

// cutVarint returns the bytes of the number that data starts with, or nothing if it is cut off.
func cutVarint(data []byte) (number, rest []byte) {
	if len(data) == 0 || data[0] == 0 || bits.LeadingZeros8(data[0]) >= len(data) {
		return nil, nil
	}
	length := bits.LeadingZeros8(data[0]) + 1
	return data[:length], data[length:]
}

func bigEndian(data []byte) (n uint64) {
	for _, b := range data {
		n = n<<8 | uint64(b)
	}
	return n
}
