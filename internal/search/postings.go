package search

import (
	"encoding/binary"
	"slices"
)

// A term's highest bits choose its bucket, and the three bytes below those tell it from the others there.
const (
	bucketShift = termShift + 24
	buckets     = 1 << (64 - bucketShift)
)

// postings say which documents have each term. Most terms are in one document, and then take about seven bytes.
type postings struct {
	// starts has the place of each bucket in data, and then the end of the last.
	starts []uint32
	// data has, for each term, its three bytes and then varints. The first is twice the size of the others, plus 1 if
	// several documents have the term. In that case the next two count those documents and their groups. Then, for each
	// document, come its distance from the one before and the term's weight there.
	data []byte
	// list is where add writes one term's varints.
	list []byte
}

func tagOf(hash uint64) [3]byte {
	return [3]byte{byte(hash >> termShift), byte(hash >> (termShift + 8)), byte(hash >> (termShift + 16))}
}

// add takes all the occurrences of one term, in order. Terms must come in order too.
func (p *postings) add(occurrences []uint64, groupOf []int32) {
	p.startBuckets(int(occurrences[0] >> bucketShift))
	tag := tagOf(occurrences[0])
	documents, groups := uint64(1), uint64(1)
	for i := 1; i < len(occurrences); i++ {
		this, last := positionOf(occurrences[i]), positionOf(occurrences[i-1])
		if this != last {
			documents++
		}
		if groupOf != nil && groupOf[this] != groupOf[last] {
			groups++
		}
	}
	list, several := p.list[:0], uint64(0)
	if documents > 1 {
		list, several = binary.AppendUvarint(binary.AppendUvarint(list, documents), groups), 1
	}
	for last := uint64(0); len(occurrences) > 0; {
		var inDocument []uint64
		inDocument, occurrences = cutRun(occurrences, positionShift)
		position, weight := positionOf(inDocument[0]), uint64(0)
		for _, occurrence := range inDocument {
			weight += occurrence & belowPosition
		}
		list, last = binary.AppendUvarint(binary.AppendUvarint(list, position-last), weight), position
	}
	p.data = binary.AppendUvarint(append(p.data, tag[:]...), 2*uint64(len(list))+several)
	p.data, p.list = append(p.data, list...), list
}

func (p *postings) startBuckets(through int) {
	for len(p.starts) <= through {
		p.starts = append(p.starts, uint32(len(p.data)))
	}
}

// finish gives back the spare room that appending left, which would stay for as long as the index.
func (p *postings) finish() {
	p.startBuckets(buckets)
	p.data, p.list = slices.Clone(p.data), nil
}

// postingList reads the postings of one term. Its zero value is that of a term which no document has.
type postingList struct {
	documents, groups int
	data              []byte
	// read counts the bytes of data that have been read.
	read int
}

func (p *postings) of(hash uint64) postingList {
	bucket, wanted := hash>>bucketShift, tagOf(hash)
	for entries := p.data[p.starts[bucket]:p.starts[bucket+1]]; len(entries) > 0; {
		list := postingList{documents: 1, groups: 1, data: entries[len(wanted):]}
		header := list.next()
		if [3]byte(entries) != wanted {
			entries = list.data[list.read+header/2:]
			continue
		}
		if several := header%2 == 1; several {
			list.documents = list.next()
			list.groups = list.next()
		}
		return list
	}
	return postingList{}
}

// next reads a varint. A search spends most of its time here, and binary.Uvarint would check for damage that cannot occur.
func (list *postingList) next() (value int) {
	for shift := 0; ; shift += 7 {
		b := list.data[list.read]
		list.read++
		if value |= int(b&0x7f) << (shift & 63); b < 0x80 {
			return value
		}
	}
}
