package kernel

func sqlCollectionFunctions() []*Entry { return nil }
