package search

import "math"

// These are the usual constants of BM25.
const (
	// saturation (k1) sets how soon more repeats of a term stop raising a score.
	saturation = 1.2
	// lengthWeight (b) sets how much its length counts against a document.
	lengthWeight = 0.75
)

// maxPhraseBytes bounds the work of a search. Only the start and the end of a longer text are read,
// because that is where people say what to do with what they have pasted.
const maxPhraseBytes = 2000

// Shorten returns as much of a query as a search reads.
func Shorten(text string) string {
	if len(text) <= maxPhraseBytes {
		return text
	}
	return text[:maxPhraseBytes/2] + " " + text[len(text)-maxPhraseBytes/2:]
}

// collection is what BM25 needs to know of all the documents that are searched, or of all their groups.
type collection struct{ size, totalLength float32 }

func (c collection) rarity(having int) float32 {
	return float32(math.Log1p(float64((c.size - float32(having) + 0.5) / (float32(having) + 0.5))))
}

// scoreWords gives each document its BM25 score plus that of its group. Only these indexes decide how rare a term is.
func scoreWords(indexes []*Index, phrases []Phrase) Scores {
	var documents, groups collection
	documentCount, groupCount := 0, 0
	for _, x := range indexes {
		documentCount, groupCount = documentCount+x.Len(), groupCount+len(x.groupLengths)
		documents.totalLength += x.totalLength
	}
	documents.size, groups = float32(documentCount), collection{float32(groupCount), documents.totalLength}
	scores, groupScores := make(Scores, documentCount), make(Scores, groupCount)
	lists := make([]postingList, len(indexes))
	eachTermOnce(phrases, func(hash uint64, weight float32) {
		inDocuments, inGroups := 0, 0
		for i, x := range indexes {
			lists[i] = x.postings.of(hash)
			inDocuments, inGroups = inDocuments+lists[i].documents, inGroups+lists[i].groups
		}
		ofDocuments := documents.tally(weight*documents.rarity(inDocuments), scores)
		ofGroups := groups.tally(weight*groups.rarity(inGroups), groupScores)
		for i, x := range indexes {
			x.addScores(lists[i], ofDocuments, ofGroups)
			ofDocuments.scores, ofGroups.scores = ofDocuments.scores[x.Len():], ofGroups.scores[len(x.groupLengths):]
		}
	})
	rest := scores
	for _, x := range indexes {
		for position, group := range x.groupOf {
			// A part that has none of the words is no answer, however well its group matches.
			if rest[position] > 0 {
				rest[position] += groupScores[group]
			}
		}
		rest, groupScores = rest[x.Len():], groupScores[len(x.groupLengths):]
	}
	return scores
}

// tally is where one term's scores go, and how much the term counts.
type tally struct {
	worth float32
	// perLength is how much each unit of a text's length counts against it.
	perLength float32
	scores    Scores
}

func (c collection) tally(worth float32, scores Scores) *tally {
	return &tally{worth, saturation * lengthWeight * c.size / c.totalLength, scores}
}

// add scores a text of some length, in which the term has some weight.
func (t *tally) add(position int, weight, length float32) {
	t.scores[position] += t.worth * weight / (weight + saturation*(1-lengthWeight) + t.perLength*length)
}

func (x *Index) addScores(list postingList, documents, groups *tally) {
	position, group, inGroup := 0, int32(0), float32(0)
	endGroup := func() {
		if inGroup > 0 {
			groups.add(int(group), inGroup, x.groupLengths[group])
		}
	}
	for range list.documents {
		position += list.next()
		weight := float32(list.next()) / weightSteps
		documents.add(position, weight, x.lengths[position])
		if x.groupOf == nil {
			continue
		}
		if x.groupOf[position] != group {
			endGroup()
			group, inGroup = x.groupOf[position], 0
		}
		inGroup += weight
	}
	endGroup()
}

// eachTermOnce gives a term the weight of the first phrase that has it.
func eachTermOnce(phrases []Phrase, yield func(hash uint64, weight float32)) {
	reader, counted := termReader{}, map[uint64]bool{}
	for _, phrase := range phrases {
		reader.read(Shorten(phrase.Text), func(t term) {
			if !counted[t.hash] {
				counted[t.hash] = true
				yield(t.hash, phrase.Weight*kindWeights[t.kind])
			}
		})
	}
}
