//go:build unix

package main

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/e2e/bench/flink/workload"
)

const flinkRelease = "2.1.0"

//go:embed java/*.java
var javaSources embed.FS

// jvmFlags favour throughput, and move the cost of mapping the heap out of the time that counts.
var jvmFlags = []string{"-XX:+UseParallelGC", "-Xms4g", "-Xmx4g", "-XX:+UseTransparentHugePages", "-XX:+AlwaysPreTouch"}

var netRuntime = regexp.MustCompile(`(?m)^net-runtime-ms (\d+)$`)

type flink struct{ version, classpath, scratch, api string }

func newFlink(ctx context.Context, scratch, api string) (*flink, error) {
	if _, err := exec.LookPath("javac"); err != nil {
		return nil, fmt.Errorf("%w; install a JDK, 17 or later", err)
	}
	home, err := flinkHome(ctx)
	if err != nil {
		return nil, err
	}
	f := &flink{version: versionIn(home), scratch: scratch, api: api}
	if f.version == "" {
		return nil, fmt.Errorf("%s has no lib/flink-dist-*.jar; set FLINK_HOME to an unpacked Flink %s", home, flinkRelease)
	}
	classes := filepath.Join(scratch, "classes")
	f.classpath = classes + string(filepath.ListSeparator) + filepath.Join(home, "lib", "*")
	if err := os.CopyFS(scratch, javaSources); err != nil {
		return nil, err
	}
	sources, err := fs.Glob(javaSources, "java/*")
	if err != nil {
		return nil, err
	}
	args := []string{"-proc:none", "-classpath", f.classpath, "-d", classes}
	for _, source := range sources {
		args = append(args, filepath.Join(scratch, source))
	}
	_, _, err = execute(ctx, "javac", args...)
	return f, err
}

// flinkHome falls back on the jars that the Flink project ships for PyFlink, which it keeps in the user's cache.
func flinkHome(ctx context.Context) (string, error) {
	if home := os.Getenv("FLINK_HOME"); home != "" {
		return home, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; set FLINK_HOME", err)
	}
	prefix := filepath.Join(cache, "tidemark", "flink-"+flinkRelease)
	home := filepath.Join(prefix, "pyflink")
	if versionIn(home) != "" {
		return home, nil
	}
	fmt.Fprintf(os.Stderr, "installing Flink %s in %s\n", flinkRelease, prefix)
	if _, _, err := execute(ctx, "micromamba", "create", "--yes", "--quiet", "--no-deps", "--prefix", prefix,
		"--channel", "conda-forge", "apache-flink-libraries="+flinkRelease); err != nil {
		return "", fmt.Errorf("cannot install Flink; install micromamba, or set FLINK_HOME to an unpacked Flink %s: %w", flinkRelease, err)
	}
	return home, nil
}

// versionIn is empty for a folder that holds no Flink.
func versionIn(home string) string {
	jars, _ := fs.Glob(os.DirFS(home), "lib/flink-dist-*.jar")
	if len(jars) == 0 {
		return ""
	}
	return strings.TrimSuffix(strings.TrimPrefix(jars[0], "lib/flink-dist-"), ".jar")
}

func (f *flink) String() string { return "Flink " + f.version }

// apiFor prefers SQL for sliding windows, where it shares slices and DataStream updates every window.
func (f *flink) apiFor(w workload.Workload) string {
	switch {
	case f.api != "":
		return f.api
	case w.Shape == "sliding":
		return "sql"
	}
	return "datastream"
}

// run counts only the job's own time, without starting the JVM or planning.
func (f *flink) run(ctx context.Context, t trial) (cost, error) {
	args := append([]string{"-classpath", f.classpath, "-Djava.io.tmpdir=" + f.scratch}, jvmFlags...)
	args = append(args, "Main", f.apiFor(t.Workload), t.input, t.output, t.Format, t.Key, t.Shape, strconv.Itoa(t.Seconds), strconv.Itoa(t.SlideSeconds))
	output, spent, err := execute(ctx, "java", args...)
	if err != nil {
		return spent, err
	}
	match := netRuntime.FindStringSubmatch(output)
	if match == nil {
		return spent, fmt.Errorf("the Flink job did not print its run time:\n%s", output)
	}
	millis, err := strconv.ParseFloat(match[1], 64)
	spent.seconds = millis / 1000
	return spent, err
}
