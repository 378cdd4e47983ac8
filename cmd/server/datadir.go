package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
	"github.com/go-json-experiment/json"
)

// The files in the data folder, beside the embedded Postgres. Only their owner can read them.
const (
	// keysFile holds the keys that Sayso made itself.
	keysFile = "keys.json"
	// addressFile exists while a server runs on the folder, so that other commands can find it.
	addressFile = "server.json"
)

type installKeys struct {
	AdminKey  string `json:"adminKey,omitempty"`
	SecretKey string `json:"secretKey,omitempty"`
	// PreviousSecretKey is the one that the last rotation replaced.
	PreviousSecretKey string `json:"previousSecretKey,omitempty"`
}

type serverAddress struct {
	URL         string `json:"url"`
	PublicURL   string `json:"publicUrl,omitempty"`
	DatabaseURL string `json:"databaseUrl"`
}

type dataDirFlag struct {
	DataDir string `env:"SAYSO_DATA_DIR" placeholder:"DIR" help:"Where the embedded Postgres and its keys are kept. Default: sayso, in your user data folder."`
}

func (f dataDirFlag) dir() (string, error) {
	if f.DataDir != "" {
		return filepath.Abs(f.DataDir)
	}
	return filepath.Join(xdg.DataHome, "sayso"), nil
}

// read decodes a JSON file of the data folder. If the file does not exist, it leaves into unchanged.
func (f dataDirFlag) read(name string, into any) error {
	dir, err := f.dir()
	if err != nil {
		return err
	}
	path := filepath.Join(dir, name)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged; restore it from a backup: %w", path, err)
	}
	return nil
}

// write replaces a JSON file atomically, since losing the secret key to a crash would make the database useless.
func (f dataDirFlag) write(name string, value any) error {
	dir, err := f.dir()
	if err != nil {
		return err
	}
	return writeAtomically(filepath.Join(dir, name), func(file *os.File) error { return json.MarshalWrite(file, value) })
}

func (f dataDirFlag) has(name string) bool {
	dir, err := f.dir()
	if err == nil {
		_, err = os.Stat(filepath.Join(dir, name))
	}
	return !errors.Is(err, fs.ErrNotExist)
}

func (f dataDirFlag) remove(name string) {
	if dir, err := f.dir(); err == nil {
		_ = os.Remove(filepath.Join(dir, name))
	}
}

// completeKeys takes any key that was not given from the data folder. On the first start it generates and stores them.
func (f dataDirFlag) completeKeys(given installKeys) (installKeys, error) {
	var stored installKeys
	if err := f.read(keysFile, &stored); err != nil {
		return given, err
	}
	made := stored
	if given.AdminKey == "" && stored.AdminKey == "" {
		made.AdminKey = "sayso_ak_" + rand.Text() + rand.Text()
	}
	if given.SecretKey == "" && stored.SecretKey == "" {
		made.SecretKey = newSecretKey()
	}
	keys := installKeys{cmp.Or(given.AdminKey, made.AdminKey), cmp.Or(given.SecretKey, made.SecretKey), cmp.Or(given.PreviousSecretKey, made.PreviousSecretKey)}
	if made == stored {
		return keys, nil
	}
	return keys, f.write(keysFile, made)
}

func newSecretKey() string { return "sayso_sk_" + rand.Text() + rand.Text() }
