package search

import "math"

// These are the usual constants of BM25.
const (
	// saturation (k1) sets how soon more repeats of a term stop raising a score.
	saturation = 1.2
	// lengthWeight (b) sets how much its length counts against a document.
	lengthWeight = 0.75
)

// Document is anything that can be found by its words.
type Document interface {
	// SearchTexts yields each of the document's texts, with a weight that is 1 for ordinary text.
	SearchTexts(yield func(text string, weight float32))
}

// Index ranks a fixed list of documents. It is safe for concurrent use.
type Index struct {
	size int
	// postings holds, for each term, what it adds to the score of each document that has it.
	postings map[string][]posting
}

type posting struct {
	position int32
	score    float32
}

// NewIndex reads every document once. Results name a document by its position in the list.
func NewIndex[D Document](documents []D) *Index {
	index, stems := &Index{size: len(documents), postings: map[string][]posting{}}, termReader{}
	lengths, totalLength := make([]float32, len(documents)), float32(0)
	counts := map[string]float32{}
	for position, document := range documents {
		clear(counts)
		document.SearchTexts(func(text string, weight float32) {
			stems.read(text, func(term string) {
				counts[term] += weight
				lengths[position] += weight
			})
		})
		// Each posting holds the term's count until all the lengths are known.
		for term, count := range counts {
			index.postings[term] = append(index.postings[term], posting{int32(position), count})
		}
		totalLength += lengths[position]
	}
	all := float32(len(documents))
	for _, postings := range index.postings {
		having := float32(len(postings))
		rarity := float32(math.Log1p(float64((all - having + 0.5) / (having + 0.5))))
		for i, p := range postings {
			length := 1 - lengthWeight + lengthWeight*lengths[p.position]*all/totalLength
			postings[i].score = rarity * p.score / (p.score + saturation*length)
		}
	}
	return index
}
