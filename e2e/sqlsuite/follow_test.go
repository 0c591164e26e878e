package sqlsuite

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidemark/tidemark"
)

func TestASmallFollowedFileThatIsReadWholeMovesTimeOn(t *testing.T) {
	folder, _, err := run(t, `CREATE TABLE copy WITH ('connector' = 'filesystem', 'path' = 'copy', 'format' = 'parquet') AS SELECT ts FROM orders`, tidemark.RunOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range must(filepath.Glob(filepath.Join(folder, "copy", "*"))) {
		if err := os.Chtimes(file, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	printed, stdout := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		_, err := tidemark.Run(ctx, tidemark.NewScript("follow", `
			CREATE TABLE copy (ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND)
			WITH ('connector' = 'file-source', 'paths' = '`+folder+`/copy', 'format' = 'parquet', 'follow' = 'true');
			SELECT COUNT(*) AS n FROM copy GROUP BY TUMBLE(ts, INTERVAL '1' DAY)`), tidemark.RunOptions{Stdout: stdout})
		ended <- errors.Join(err, stdout.Close())
	}()
	line, _ := bufio.NewReader(printed).ReadString('\n') // It is empty if the job has ended.
	stop()
	if err := <-ended; line != "{\"n\":66}\n" {
		t.Errorf("the first day has %q, and the job ended with %v", line, err)
	}
}
