package postgres

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/ulikunitz/xz"
)

// unpack writes the tar.xz inside the jar to a new folder, and nothing outside it.
func unpack(ctx context.Context, jar []byte, dir string) error {
	archive, err := openArchive(jar)
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := unpackEntry(root, header, archive); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func openArchive(jar []byte) (*tar.Reader, error) {
	zipped, err := zip.NewReader(bytes.NewReader(jar), int64(len(jar)))
	if err != nil {
		return nil, err
	}
	index := slices.IndexFunc(zipped.File, func(file *zip.File) bool { return path.Ext(file.Name) == ".txz" })
	if index < 0 {
		return nil, errors.New("it holds no .txz file")
	}
	compressed, err := zipped.File[index].Open()
	if err != nil {
		return nil, err
	}
	plain, err := xz.NewReader(bufio.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	return tar.NewReader(plain), nil
}

func unpackEntry(root *os.Root, header *tar.Header, content io.Reader) error {
	name := path.Clean(header.Name)
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(name, 0o700)
	case tar.TypeSymlink:
		if !filepath.IsLocal(header.Linkname) {
			return fmt.Errorf("the link %s escapes from its folder", name)
		}
		return root.Symlink(header.Linkname, name)
	case tar.TypeReg:
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, header.FileInfo().Mode()&0o755)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Sync(), file.Close())
	default:
		return fmt.Errorf("%s is no file, folder or symbolic link", name)
	}
}
