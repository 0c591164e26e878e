package workload

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

const (
	firstMilli, rowsPerMilli = 1_700_000_000_000, 100
	maxLagMillis             = 3000
	sensors                  = 10_000
	// The range of active users moves up by one every rowsPerNewUser.
	activeUsers, rowsPerNewUser = 100_000, 10
	// The hot keys are as long as most others.
	hotSensor, hotUser = 5000, 1_000_000
)

// Input is a folder of sensor readings, out of order by under 3 s.
type Input struct {
	// Format is csv or json.
	Format string
	Rows   int
	// Files take turns with the rows, which are the same however many there are.
	Files int
	// HotKey gives half of the rows, at random, to one sensor and one user.
	HotKey bool
}

// punctuation holds what comes before each of a row's five values, and after the last.
var punctuation = map[string][6]string{
	"csv":  {"sensor_", ",u", ",", ",", ",", "\n"},
	"json": {`{"id":"sensor_`, `","user":"u`, `","ts":`, `,"temp":`, `,"qty":`, "}\n"},
}

// Write makes the folder and its files. It syncs them, so that writing back disturbs no measurement.
func (in Input) Write(folder string) (err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	writers := make([]*bufio.Writer, in.Files)
	for i := range writers {
		file, createErr := os.Create(filepath.Join(folder, fmt.Sprintf("readings-%d.%s", i, in.Format)))
		if createErr != nil {
			return createErr
		}
		writers[i] = bufio.NewWriterSize(file, 256<<10)
		defer func() { err = errors.Join(err, writers[i].Flush(), file.Sync(), file.Close()) }()
	}
	random, marks := rand.New(rand.NewPCG(1, 1)), punctuation[in.Format]
	var line []byte
	for row := range int64(in.Rows) {
		sensor, user := random.Int64N(sensors), row/rowsPerNewUser+random.Int64N(activeUsers)
		if heads := random.IntN(2) == 0; heads && in.HotKey {
			sensor, user = hotSensor, hotUser
		}
		line = strconv.AppendInt(append(line[:0], marks[0]...), sensor, 10)
		line = strconv.AppendInt(append(line, marks[1]...), user, 10)
		line = strconv.AppendInt(append(line, marks[2]...), firstMilli+row/rowsPerMilli-random.Int64N(maxLagMillis), 10)
		line = appendTenths(append(line, marks[3]...), random.Int64N(601)-100)
		line = strconv.AppendInt(append(line, marks[4]...), random.Int64N(1000), 10)
		line = append(line, marks[5]...)
		if _, err := writers[row%int64(in.Files)].Write(line); err != nil {
			return err
		}
	}
	return nil
}

func appendTenths(to []byte, tenths int64) []byte {
	if tenths < 0 {
		to, tenths = append(to, '-'), -tenths
	}
	return append(strconv.AppendInt(to, tenths/10, 10), '.', '0'+byte(tenths%10))
}
