package kernel

import (
	"errors"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

func sqlConversionFunctions() []*Entry {
	return []*Entry{
		function("CAST", "CAST(x, from, to); CAST(x, from, to, zone)", "Converts between two types of SQL.",
			takes(anything, batch.String, batch.String, more{batch.String}).gives(rule(sqlCastType), convertAll)),
	}
}

func sqlCastType(args []Argument) (batch.Type, error) {
	text, known := args[2].text()
	if !known {
		return 0, errors.New(`the types must be in quotes, such as "DECIMAL(12, 2)"`)
	}
	to, err := sqltype.Parse(text)
	if err == nil {
		_, err = Cast(args[0].Type, to.Column())
	}
	return to.Column(), err
}
