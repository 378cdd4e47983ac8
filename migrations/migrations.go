// Package migrations holds the database schema, as goose migrations.
package migrations

import (
	"embed"
	"regexp"

	"github.com/pressly/goose/v3"
)

// Files are the migrations, applied in the order of their names.
//
//go:embed *.sql
var Files embed.FS

var tableName = regexp.MustCompile(`(?:CREATE TABLE|RENAME TO) (\w+)`)

// Tables returns the name of each table that Sayso has, or had in an earlier version.
func Tables() (names []string) {
	files, _ := Files.ReadDir(".") // Embedded files can always be read.
	for _, file := range files {
		text, _ := Files.ReadFile(file.Name())
		for _, match := range tableName.FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}

// Latest returns the number of the last migration.
func Latest() int64 {
	files, _ := Files.ReadDir(".")
	number, _ := goose.NumericComponent(files[len(files)-1].Name()) // Nothing would start if a name had none.
	return number
}
