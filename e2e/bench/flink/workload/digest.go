package workload

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Digest stands for a workload's results, whatever their order and files.
// It can be compared only with others of the same process.
type Digest struct {
	// Counted is the sum of the results' counts.
	Results, Counted int64
	Hash             uint64
}

type result struct {
	ID, User string
	Start    micros `json:"window_start"`
	End      micros `json:"window_end"`
	N, Total int64
	Hi       float64
}

// micros reads RFC 3339, and also Flink SQL's times, which have no zone.
type micros int64

func (m *micros) UnmarshalText(text []byte) error {
	parsed, err := time.Parse("2006-01-02T15:04:05", strings.Replace(strings.TrimSuffix(string(text), "Z"), " ", "T", 1))
	*m = micros(parsed.UnixMicro())
	return err
}

var hashSeed = maphash.MakeSeed()

// DigestOf reads the finished files in and below a folder.
func DigestOf(folder string) (Digest, error) {
	var digest Digest
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.ContainsAny(entry.Name()[:1], "._") {
			return err
		}
		return digest.addFile(path)
	})
	return digest, err
}

func (d *Digest) addFile(path string) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var row result
		if err := decoder.Decode(&row); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		d.Results, d.Counted, d.Hash = d.Results+1, d.Counted+row.N, d.Hash+maphash.Comparable(hashSeed, row)
	}
	return nil
}
