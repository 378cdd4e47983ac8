package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/sayso-dev/sayso/internal/backup"
)

type backupCommand struct {
	File string `arg:"" type:"path" help:"The file to write, such as sayso.zip. It must not exist."`
	databaseFlags
}

func (c *backupCommand) Run(ctx context.Context) error {
	if err := c.requireInstall(); err != nil {
		return err
	}
	if _, err := os.Lstat(c.File); err == nil {
		return fmt.Errorf("%s exists; choose another name, or remove it", c.File)
	}
	var manifest backup.Manifest
	err := c.withDatabase(ctx, func(url string) error {
		return writeAtomically(c.File, func(file *os.File) (err error) {
			manifest, err = backup.Write(ctx, url, file)
			return err
		})
	})
	if err == nil {
		fmt.Printf("Backed up %d rows to %s. A restore also needs the secret key, which is not in the file.\n", manifest.Rows(), c.File)
	}
	return err
}

type restoreCommand struct {
	File *os.File `arg:"" help:"A file that sayso backup wrote."`
	databaseFlags
}

func (c *restoreCommand) Run(ctx context.Context) error {
	defer c.File.Close()
	keys, err := c.keys()
	if err != nil {
		return err
	}
	if keys.SecretKey == "" {
		return errors.New("a restore needs the backup's secret key; set SAYSO_SECRET_KEY, or copy the old keys.json into the new data folder")
	}
	info, err := c.File.Stat()
	if err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return errors.New("a backup is read twice, so give a file and not a pipe or a folder")
	}
	file, err := backup.Open(c.File, info.Size(), keys.SecretKey, keys.PreviousSecretKey)
	if err != nil {
		return err
	}
	if err := c.withDatabase(ctx, func(url string) error { return file.Restore(ctx, url) }); err != nil {
		return err
	}
	fmt.Printf("Restored %d rows, as of %s. Start Sayso with the same secret key.\n", file.Rows(), file.MadeAt.UTC().Format(time.RFC3339))
	return nil
}
