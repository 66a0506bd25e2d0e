// Package textfile reads the files that users write, and writes files whole or not at all.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stalemate/stalemate/model"
)

// Read returns a file's bytes, or one more than limit of them for Decode to refuse.
func Read(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, fileError(path, err)
	}
	return data, nil
}

// Decode returns UTF-8 with LF line ends, from UTF-8 or from UTF-16 with a byte order mark.
func Decode(name string, data []byte, limit int) (string, error) {
	if len(data) > limit {
		return "", &model.Error{File: name, Cause: "the file is over the file size limit of " + humanize.IBytes(uint64(limit))}
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", fileError(name, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", &model.Error{File: name, Line: i + 1, Cause: "this is not UTF-8 text: save the file as UTF-8"}
		}
	}
	return text, nil
}

// Write replaces the file at path with data in one step. It follows a
// symbolic link, and writes straight to a device or a pipe.
func Write(path string, data []byte) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			return fileError(path, err)
		}
		return nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	partial := fmt.Sprintf("%s.%d.partial", path, os.Getpid())
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fileError(path, err)
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		return fileError(path, errors.Join(err, os.Remove(partial)))
	}
	return nil
}

func fileError(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return &model.Error{File: path, Cause: err.Error()}
}
