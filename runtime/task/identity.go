package task

// OperatorID may be called from any goroutine.
func (t *Task) OperatorID() string { return t.node.ID }
