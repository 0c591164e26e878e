package kernel

func sqlTextFunctions() []*Entry { return nil }
