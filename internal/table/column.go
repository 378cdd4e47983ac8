package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// column is one column of a table, whose cells it changes in place.
type column struct {
	table *Table
	index int
	// lines has the number of each row in the file.
	lines []int
}

func (c column) cell(row int) *Cell { return &c.table.Rows[row][c.index] }

// noteAt adds a note about the column, which starts by quoting one of its cells.
func (c column) noteAt(row int, rest string) {
	c.table.note("In %q, row %d has %q%s", c.table.Columns[c.index], c.lines[row], excerpt(c.cell(row).Text), rest)
}

// marks is a set of decimal marks.
type marks int

const (
	point marks = 1 << iota
	comma
)

// survey is what the cells of a column have in common.
type survey struct {
	numbers, words int
	hasIDs         bool
	// marks has those that a cell proves, as 12,50 proves the comma.
	marks marks
	units []string
	// hasAmbiguous is true if a cell has the likes of 1,234.
	hasAmbiguous bool
}

func (s survey) isNumeric() bool { return !s.hasIDs && s.numbers > 0 && s.numbers >= s.words }

var (
	// blankForm matches what people write for no value.
	blankForm = regexp.MustCompile(`(?i)^(-+|–|—|#?n/?a|null|none|nan)$`)
	// shortenedForm matches what a spreadsheet makes of a long id.
	shortenedForm = regexp.MustCompile(`[eE]\+(1[1-9]|[2-9]\d)$`)
)

func numeralOf(cell Cell) numeral {
	if cell.Kind == Number {
		return numeral{byPoint: cell.Text, byComma: cell.Text, unit: cell.unit}
	}
	return parseNumeral(cell.Text)
}

func (c column) survey() survey {
	var s survey
	for row := range c.lines {
		cell := *c.cell(row)
		n := numeralOf(cell)
		if !n.isNumber() {
			if cell.Kind != Empty && !blankForm.MatchString(cell.Text) {
				s.words++
			}
			continue
		}
		s.numbers++
		s.hasIDs, s.hasAmbiguous = s.hasIDs || n.isID, s.hasAmbiguous || n.isAmbiguous()
		if n.byComma == "" && n.byPoint != "" {
			s.marks |= point
		} else if n.byPoint == "" && n.byComma != "" {
			s.marks |= comma
		}
		if n.unit != "" && !slices.Contains(s.units, n.unit) {
			s.units = append(s.units, n.unit)
		}
	}
	return s
}

// readColumns turns text into numbers and dates.
func readColumns(t *Table, lines []int, separator rune) {
	surveys := make([]survey, len(t.Columns))
	var elsewhere marks
	for i := range surveys {
		if surveys[i] = (column{t, i, lines}).survey(); surveys[i].isNumeric() {
			elsewhere |= surveys[i].marks
		}
	}
	for i, s := range surveys {
		c := column{t, i, lines}
		c.noteShortenedIDs()
		switch {
		case s.hasIDs:
			c.noteAmbiguousText(s)
			c.keepAsText()
		case s.isNumeric() && len(s.units) > 1:
			t.note("%q mixes %s, so its values are kept as text and cannot be added up.", t.Columns[i], excerpt(strings.Join(s.units, " and ")))
			c.keepAsText()
		case s.isNumeric():
			c.readNumbers(s, elsewhere, separator)
		default:
			c.noteAmbiguousText(s)
			c.readFlags()
			c.readDates()
		}
	}
}

func (c column) noteShortenedIDs() {
	for row := range c.lines {
		if text := c.cell(row).Text; strings.Contains(text, "+") && shortenedForm.MatchString(text) {
			c.noteAt(row, ". If that is an id, a spreadsheet has dropped its last digits, and it must be exported again as text.")
			return
		}
	}
}

// noteAmbiguousText is for a column that is not read as numbers, in which a sum would still take 1.234 for one.
func (c column) noteAmbiguousText(s survey) {
	if !s.hasAmbiguous {
		return
	}
	for row := range c.lines {
		if n := numeralOf(*c.cell(row)); n.isAmbiguous() {
			c.noteAt(row, ". If that is an amount, it may mean "+n.byPoint+" or "+n.byComma+", so ask the person.")
			return
		}
	}
}

// readFlags reads a column that has only true and false, as a sheet's own would be.
func (c column) readFlags() {
	for row := range c.lines {
		if cell := c.cell(row); cell.Kind != Empty && !strings.EqualFold(cell.Text, "true") && !strings.EqualFold(cell.Text, "false") {
			return
		}
	}
	for row := range c.lines {
		if cell := c.cell(row); cell.Kind != Empty {
			*cell = Cell{Kind: Bool, Text: strconv.FormatBool(strings.EqualFold(cell.Text, "true"))}
		}
	}
}

func (c column) keepAsText() {
	for row := range c.lines {
		if cell := c.cell(row); cell.Kind == Number {
			*cell = textCell(cell.Text + " " + cell.unit)
		}
	}
}

// readNumbers reads a value such as 1,234 by the decimal mark that its column proves, or else the other columns.
func (c column) readNumbers(s survey, elsewhere marks, separator rune) {
	if slices.Equal(s.units, []string{"%"}) {
		c.table.note("%q has percentages, which are given as fractions: 15%% is 0.15.", c.table.Columns[c.index])
	} else if len(s.units) == 1 {
		c.table.note("%q is in %s.", c.table.Columns[c.index], s.units[0])
	}
	var notedWord, notedAssumption, notedDoubt bool
	noteOnce := func(noted *bool, row int, rest string) {
		if !*noted {
			c.noteAt(row, rest)
		}
		*noted = true
	}
	for row := range c.lines {
		cell := c.cell(row)
		n := numeralOf(*cell)
		if !n.isNumber() {
			if blankForm.MatchString(cell.Text) {
				*cell = Cell{}
			} else if cell.Kind != Empty {
				noteOnce(&notedWord, row, ", which is not a number. Sums leave out such values.")
			}
			continue
		}
		number := cmp.Or(n.byPoint, n.byComma)
		if n.isAmbiguous() {
			mark := cmp.Or(s.marks, elsewhere)
			// Programs that separate by commas write decimals with a point.
			if mark == 0 && separator == ',' && strings.Contains(cell.Text, ".") {
				mark = point
			}
			if mark != point && mark != comma {
				either := fmt.Sprintf("%s or %s", n.byPoint, n.byComma)
				noteOnce(&notedDoubt, row, ", which may mean "+either+". Such values are not read as numbers. Ask the person which is meant.")
				// Bare text that spells a number would still be added up.
				cell.Text += " (" + either + "?)"
				continue
			}
			if mark == comma {
				number = n.byComma
			}
			if s.marks == 0 {
				noteOnce(&notedAssumption, row, ", which is read as "+number+", going by the rest of the file.")
			}
		}
		*cell = Cell{Kind: Number, Text: number}
	}
}
