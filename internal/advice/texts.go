package advice

const idleTimeout = "'table.exec.source.idle-timeout'"

// drain says where it works, since a plain run has no address.
const drain = "fire every window with tidemark drain, which needs the --address of a coordinator or of a run with --ui."

// These end the error of a row that fails.
var (
	SkipPairByCondition = Text{" (to set such rows aside, compute the value before the join, in a map with on_error: skip)", inReason}
	SkipPairByColumn    = Text{" (to set such rows aside, compute it in a map with on_error: skip)", inReason}
	FilterNullTimes     = Text{
		"correct the row, or filter such rows out before the watermark",
		"correct the row, or give it a time with COALESCE in a computed column, and put the WATERMARK on that",
	}
	LimitPartialMatches = Text{
		"set within, write conditions that fewer rows meet at once, or raise max_partial_matches",
		"add WITHIN INTERVAL after the PATTERN, or DEFINE conditions that fewer rows meet at once",
	}
	WidenSum        = Text{"sum floats instead, as in sum(float(x))", "CAST its argument to a DECIMAL(38, 0) or a DOUBLE"}
	WidenDecimalSum = Text{"use fewer digits after the point, or float(x)", "CAST its argument to fewer digits after the point, or to a DOUBLE"}
	CannotSkip      = Text{"after_match cannot skip", "AFTER MATCH cannot skip"}
)

// inReason stands where SQL needs no more, since a function's own reason has its remedy, such as TRY_CAST.
const inReason = ""

// SkipRows ends the error of a bad row, where on_error could have set it aside.
var SkipRows Worded = skipRows{}

type skipRows struct{}

func (skipRows) Error() string { return " (to set such rows aside, use on_error: skip)" }

func (skipRows) InSQL(s Subject) string {
	if s.IsSource {
		return " (to set such rows aside, give the table the option 'on_error' = 'skip')"
	}
	return inReason
}

// These are about rows that are set aside.
var (
	RowsSetAside = Text{"set rows aside to {id}.errors", "set rows aside, which can be read from {errors}"}
	ErrorsOutput = Text{"{id}.errors", "{errors}"}
	ReadErrors   = Text{"Read {id}.errors to see what is wrong with them.", "Select from {errors} to see what is wrong with them."}
	// LateRows takes the name of a side output, and the remedy.
	LateRows = Text{
		"late rows went to {id}.%s and are not in the results; %s",
		"late rows are not in the results, and can be read from {late}; %[2]s",
	}
	MoreDelay = Text{
		"%s more delay on their watermark would have kept them all",
		"%s more in the INTERVAL of their table's WATERMARK would have kept them all",
	}
	RaiseDelay = Text{
		"Raise the delay on their watermark; tidemark profile says by how much.",
		"Lengthen the INTERVAL in the WATERMARK of {table}; tidemark profile says by how much.",
	}
	ReadLateRows = Text{"read them from a late output", "read them from {late}"}
	CheckFilter  = Text{"Check `where` on {id}; a comparison with null is never true.", "Check the WHERE on {table}; a comparison with NULL is never true."}
	CheckLists   = Text{
		"Their lists are all empty or null; check the source's schema, or set keep_empty on {id}.",
		"Their arrays are all empty or NULL; check the columns of {table}, or write LEFT JOIN UNNEST ... ON TRUE.",
	}
	CheckKey = Text{"Check its key against the rows.", "Check its condition against the rows."}
	// FilterLater takes the id of a watermark operator.
	FilterLater = Text{
		"Move {id} after %s, so that the rows that it drops still move event time.",
		"Only rows that reach %s move event time, so check the conditions on {table}.",
	}
)

// These are about watermarks.
var (
	SetIdleAfterOn   = Text{"Set idle_after on {id}", "SET " + idleTimeout + " for {table}"}
	LowerIdleAfterOn = Text{"lower idle_after on {id}", "lower " + idleTimeout + ", or the 'scan.watermark.idle-timeout' of {table}"}
	SetIdleAfter     = Text{"set idle_after", "SET " + idleTimeout}
	SetAnyIdling     = Text{"set idle_after, or advance_when_idle if all partitions go quiet together", "SET " + idleTimeout}
	AnyIdling        = Text{"idle_after or advance_when_idle", idleTimeout}
	MoveEventTime    = Text{
		"Send later rows, set advance_when_idle: true on {id}, or " + drain,
		"Send later rows to {table}, or " + drain,
	}
	MaxDrift     = Text{"max_drift", "'scan.watermark.alignment.max-drift'"}
	MaxDriftOn   = Text{"max_drift on {id}", "'scan.watermark.alignment.max-drift' on {table}"}
	CheckFollows = Text{
		"Check what its strategy or follows makes of those rows, or leave that setting out.",
		"Check what the WATERMARK of {table} makes of those rows; a NULL moves nothing.",
	}
	OwnStrategy = Text{"{id} sets follows or your own strategy", "the WATERMARK of {table} is not its time less an INTERVAL"}
	// NoWatermark is about a whole job.
	NoWatermark = Text{
		"the job has no watermark operator, so its rows have no event time to profile; add one, such as {id: timed, type: watermark, input: SOURCE, time: COLUMN}",
		"no statement acts on event time, so there is nothing to profile; give a table a WATERMARK, and read it with a window or the like",
	}
	EndPartialMatches = Text{"set within", "add WITHIN INTERVAL after the PATTERN"}
)

const guardWatermark = "have the WATERMARK pass over such rows, with a CASE that gives NULL for them"

// These are about rows with wrong times.
var (
	SetMaxJump   = Text{"set max_jump (such as 1h) to set rows like it aside", guardWatermark}
	UseMaxJump   = Text{"set max_jump to set such rows aside", guardWatermark}
	SetMaxFuture = Text{"set max_future to set such rows aside", guardWatermark}
	CorrectUnit  = Text{"correct the unit of the column's timestamp type", "correct the precision in TO_TIMESTAMP_LTZ, which is 0 for seconds and 3 for milliseconds"}
	ConvertUnits = Text{"convert them in a map", "convert them in a computed column"}
)

// These are about a job as a whole.
var (
	RaiseParallelism = Text{"Raise the parallelism of {id}, or add nodes.", "Raise the job's parallelism with tidemark rescale, or add nodes."}
	GiveKey          = Text{"give it a key", "give it a PARTITION BY or a GROUP BY"}
	SplitJob         = Text{
		"the job has %d operators, and the limit is %d; split it into several jobs",
		"the script needs %d operators, and the limit is %d; split it into several scripts",
	}
	// StateMisfits takes the edit.
	StateMisfits = Text{
		"its saved state does not fit, since %s; change it back, or start that operator afresh with --discard-state {id}",
		"the state that was saved for this does not fit, since %s; change it back, or start it afresh with --discard-state {id}",
	}
	SuccessAtEnd = Text{
		"the input never ends, so no success file would come; set success_delay in place of success_at_end",
		"the trigger 'partition-time' is not supported for a query that never ends; use 'process-time' with a 'sink.partition-commit.delay' that is long enough for a partition's rows to arrive",
	}
	ReadOtherFiles = Text{"narrow the paths, or give the sink another folder", "give one of the two tables another 'path', or use a view in place of the files"}
)

// These are for the notes on a job that init has drafted.
var (
	CommentMark = Text{"#", "--"}
	// Setting takes a source's setting and its value.
	Setting   = Text{"%s: %s", "'%s' = '%s'"}
	EventTime = Text{"time", "the event time"}
	TimeLine  = Text{"time", "event_time"}
	NameTime  = Text{"give it a timestamp type and name it under time", "give it the type TIMESTAMP(3) and a WATERMARK"}
	// ReadByLayout takes a column and a layout.
	ReadByLayout = Text{`give it a type such as "timestamp(%[2]s)"`, "compute event_time as in READ_TIMESTAMP(CAST(%s AS STRING), '%s')"}
	AndNameTime  = Text{" and name it under time", ""}
	ListAsNull   = Text{"list it under nulls", "make it the table's word for NULL"}
)
