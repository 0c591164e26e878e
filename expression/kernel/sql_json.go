package kernel

func sqlJSONFunctions() []*Entry { return nil }
