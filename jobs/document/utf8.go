package document

// Text returns a job file as UTF-8, however it was saved.
func Text(data []byte) string { return string(decodeText(data)) }
