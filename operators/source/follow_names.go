package source

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// rotationSuffix is what rotation adds to a name: a number or a date, and then perhaps compression.
var rotationSuffix = regexp.MustCompile(`^(?:\.(\d{1,5})|[._-]\d{4}[\d._:T-]{2,}Z?)?(?:\.gz|\.zstd?)?$`)

func withoutCompression(path string) string {
	switch extension := filepath.Ext(path); extension {
	case ".gz", ".zst", ".zstd":
		return strings.TrimSuffix(path, extension)
	}
	return path
}

// rotatedFrom returns the shortest known path that this one could be a rotated file of, or "".
func rotatedFrom(path string, known func(string) bool) string {
	for at := strings.LastIndexByte(path, '/') + 2; at < len(path); at++ {
		if strings.IndexByte("._-", path[at]) >= 0 && known(path[:at]) && rotationSuffix.MatchString(path[at:]) {
			return path[:at]
		}
	}
	return ""
}

func isRotatedFrom(path, original string) bool {
	suffix, found := strings.CutPrefix(path, original)
	return found && suffix != "" && rotationSuffix.MatchString(suffix)
}

var backupSuffix = regexp.MustCompile(`(?:\.bak|\.orig|\.~\d+~|~)$`)

// backedUp returns the path that an editor would give this backup's name, or "".
func backedUp(path string) string {
	if span := backupSuffix.FindStringIndex(path); span != nil {
		return path[:span[0]]
	}
	return ""
}

func isBackupOf(path, original string) bool { return backedUp(path) == original }

// temporaryName is what sed -i and its kin write before they rename it.
var temporaryName = regexp.MustCompile(`(?:^|/)sed\w{6}$|\.(?:tmp|temp|new|part)\b[^/]*$`)

func stemOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// sharesStem reports whether a name starts as another does before its extension, as app-old.log and app.log do.
func sharesStem(path, original string) bool {
	rest, found := strings.CutPrefix(filepath.Base(path), stemOf(original))
	return found && (rest == "" || strings.IndexByte("._-", rest[0]) >= 0)
}

// numbering is the counter or the date in a rotated file's name.
var numbering = regexp.MustCompile(`\d[\d._:T-]*Z?`)

// leadingDate is a date that names a folder, or stands before a log's name.
var leadingDate = regexp.MustCompile(`^\d{4}[\d._:TZ-]*$`)

// scheme is a way of naming a log's rotated files, such as app-DATE.log, DATE/app.log or old/app.log.NUMBER.
type scheme struct {
	// before and after surround the numbering, and leave out compression and leading dates.
	before, after                          string
	isDated, inDatedFolder, startsWithDate bool
}

// schemeOf returns the scheme by which a path comes from another, and the digits of its dates and numbering.
func schemeOf(path, original string) (s scheme, digits string, found bool) {
	folder := filepath.Dir(path)
	dates, rest, found := strings.Cut(withoutCompression(filepath.Base(path)), stemOf(original))
	if s.startsWithDate = dates != ""; !found || s.startsWithDate && !leadingDate.MatchString(dates) || isBackupOf(path, original) {
		return scheme{}, "", false
	}
	if s.inDatedFolder = filepath.Dir(folder) == filepath.Dir(original) && leadingDate.MatchString(filepath.Base(folder)); s.inDatedFolder {
		folder, dates = filepath.Dir(folder), filepath.Base(folder)+dates
	}
	span := numbering.FindStringIndex(rest)
	if span == nil || filepath.Base(path) == filepath.Base(original) {
		if dates == "" {
			return scheme{}, "", false
		}
		span = []int{len(rest), len(rest)}
	}
	digits = strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, dates+rest[span[0]:span[1]])
	s.before, s.after = filepath.Join(folder, stemOf(original)+rest[:span[0]]), strings.TrimPrefix(rest[span[1]:], ".")
	s.isDated = dates != "" || len(digits) >= len("060102")
	return s, digits, true
}

var alphanumeric = regexp.MustCompile(`[[:alnum:]]`)

// shapeOf is the same for names that add as many letters or digits to a log's, as app-Jan.log and app-Feb.log do.
func shapeOf(path, original string) (shape string, found bool) {
	before, after, found := strings.Cut(withoutCompression(filepath.Base(path)), stemOf(original))
	if extension := filepath.Ext(original); extension != "" {
		after = strings.Replace(after, extension, "/", 1)
	}
	return alphanumeric.ReplaceAllString(before+"/"+after, "x"), found
}

func hasRotatedName(path, original string) bool {
	_, _, isNumbered := schemeOf(path, original)
	return isNumbered || isRotatedFrom(path, original)
}

// olderFirst orders one log's files. Compression may have reset a file's time.
func (l *log) olderFirst(a, b *cursor) int {
	counter := func(c *cursor) (n int) {
		if scheme, digits, found := schemeOf(c.file.path, l.path); found && !scheme.isDated {
			n, _ = strconv.Atoi(digits) // They are few.
		}
		return n
	}
	byTime := 0
	switch {
	case a.file.path == l.path:
		return 1
	case b.file.path == l.path:
		return -1
	// Only logrotate's counters are sure to rise with age.
	case !a.packed && !b.packed || counter(a) > 0 && !isRotatedFrom(a.file.path, l.path):
		byTime = a.file.modified.Compare(b.file.modified)
	}
	return cmp.Or(byTime, counter(b)-counter(a), strings.Compare(a.file.path, b.file.path))
}
