package registry

import "math"

// BM25's usual constants: how soon a repeated term stops counting, and how much length counts against an action.
const (
	saturation   = 1.2
	lengthWeight = 0.75
)

// What an action is called says more about it than its description, and that more than its parameters.
const (
	nameWeight        = 3
	descriptionWeight = 2
	parameterWeight   = 1
)

// termIndex holds, for each term, what it adds to the score of each action that has it.
type termIndex map[string][]posting

type posting struct {
	position int32
	score    float32
}

func newTermIndex(entries []*Entry) termIndex {
	index, stems := termIndex{}, termReader{}
	lengths, total := make([]float32, len(entries)), float32(0)
	counts := map[string]float32{}
	for position, entry := range entries {
		clear(counts)
		entry.texts(func(text string, weight float32) {
			stems.read(text, func(term string) {
				counts[term] += weight
				lengths[position] += weight
			})
		})
		for term, count := range counts {
			index[term] = append(index[term], posting{int32(position), count / descriptionWeight})
		}
		total += lengths[position]
	}
	all := float32(len(entries))
	for _, postings := range index {
		having := float32(len(postings))
		rarity := float32(math.Log1p(float64((all - having + 0.5) / (having + 0.5))))
		for i, p := range postings {
			length := 1 - lengthWeight + lengthWeight*lengths[p.position]*all/total
			postings[i].score = rarity * p.score / (p.score + saturation*length)
		}
	}
	return index
}

// texts gives all that an action can be found by.
func (e *Entry) texts(yield func(text string, weight float32)) {
	yield(e.Name, nameWeight)
	yield(e.Title, nameWeight)
	yield(e.Description, descriptionWeight)
	if parameters, problems := readJSON(e.Parameters, 0); problems == nil {
		schemaTexts(parameters, func(text string) { yield(text, parameterWeight) })
	}
}

// schemaTexts gives a schema's property names, titles, descriptions and fixed values, at any depth.
func schemaTexts(schema *node, yield func(string)) {
	for _, item := range schema.items {
		schemaTexts(item, yield)
	}
	for _, m := range schema.members {
		switch m.key {
		case "properties", "$defs", "definitions":
			for _, property := range m.value.members {
				yield(property.key)
				schemaTexts(property.value, yield)
			}
		case "title", "description", "const":
			yield(m.value.text)
		case "enum":
			for _, value := range m.value.items {
				yield(value.text)
			}
		case "items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf", "then", "else":
			schemaTexts(m.value, yield)
		}
	}
}
