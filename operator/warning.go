package operator

// Warning is a message for users, with what the runtime must know in order to act on it.
type Warning struct {
	// Message is empty to withdraw the warning.
	Message string
	// Outage means that the operator is waiting for something outside the job. Explain
	// then puts the message after "OPERATOR is ", and a restart forgets it.
	Outage bool
	// Shortfall, for late rows, is how many more microseconds of delay would have kept
	// them all. Of an operator's instances and attempts, the one with the most is shown.
	Shortfall int64
}
