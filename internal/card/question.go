package card

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/risk"
)

func resolveQuestion(face Face, answer Answer, said Words) Resolution {
	switch {
	case said.Method == risk.Spoken:
		return Resolution{Effect: Ignored}
	case answer.Button == Decline:
		return Resolution{Effect: Declined, Method: risk.Tapped}
	case answer.Button == Choose && slices.Contains(face.Choices, answer.Choice):
		return Resolution{Effect: Answered, Method: risk.Tapped, Choice: answer.Choice}
	default:
		return Resolution{Effect: Ignored}
	}
}

func questionSchema(face Face) jsontext.Value {
	return jsontext.Value(`{"type":"object","properties":{"choice":{"type":"string","enum":` + string(store.Document(face.Choices)) + `}},"required":["choice"]}`)
}
