package kernel

import (
	"math"

	"github.com/tidemark/tidemark/batch"
)

func arithmeticOperators() []*Entry {
	// Decimals come before floats, which they widen to.
	numbers := func(name, usage, doc string, ofInts kernel, result rule, ofDecimals, ofFloats kernel) *Entry {
		entry := operation(name, usage, doc)
		if ofInts != nil {
			entry.or(twoInts.gives(batch.Int, ofInts))
		}
		return entry.or(
			takes(anyDecimal, exactNumber).gives(result, ofDecimals),
			takes(exactNumber, anyDecimal).gives(result, ofDecimals),
			twoFloats.gives(batch.Float, ofFloats))
	}
	twoDurations := takes(Duration, Duration)
	return []*Entry{
		numbers("+", "a + b", "Adds numbers, durations, a duration to a timestamp, or a number of days to a date. Joins strings, and bytes.",
			scaledInts('+', checked(add, errOverflow)), sumType, addDecimals(1), scaledFloats('+', binaryFloat(func(a, b float64) float64 { return a + b }))).or(
			twoStrings.gives(batch.String, joinTwo),
			timeAndDuration.gives(batch.Timestamp, later),
			takes(Duration, batch.Timestamp).gives(batch.Timestamp, later),
			twoDurations.gives(Duration, checked(add, errDurationRange)),
			takes(batch.Date, batch.Int).gives(batch.Date, checked(withinDays(add), errTimeRange)),
			takes(batch.Int, batch.Date).gives(batch.Date, checked(withinDays(add), errTimeRange)),
			takes(batch.Bytes, batch.Bytes).gives(batch.Bytes, joinTwo),
			oneInt.gives(batch.Int, identity), oneFloat.gives(batch.Float, identity), oneDecimal.gives(likeFirst, convertAll)),
		numbers("-", "a - b; -a", "Subtracts likewise. Two timestamps give a duration, and two dates a number of days.",
			scaledInts('-', checked(subtract, errOverflow)), sumType, addDecimals(-1), scaledFloats('-', binaryFloat(func(a, b float64) float64 { return a - b }))).or(
			timeAndDuration.gives(batch.Timestamp, checked(withinYears(subtract), errTimeRange)),
			twoTimes.gives(Duration, checked(subtract, errDurationRange)),
			twoDurations.gives(Duration, checked(subtract, errDurationRange)),
			takes(batch.Date, batch.Int).gives(batch.Date, checked(withinDays(subtract), errTimeRange)),
			takes(batch.Date, batch.Date).gives(batch.Int, checked(subtract, errOverflow)),
			oneInt.gives(batch.Int, negate(isAny)), oneFloat.gives(batch.Float, unaryFloat(func(a float64) float64 { return -a })),
			oneDecimal.gives(likeFirst, negateDecimal(isAny)), takes(Duration).gives(Duration, negate(isAny))),
		numbers("*", "a * b", "Multiplies numbers, or a duration by a number.",
			scaledInts('*', checked(multiply, errOverflow)), productType, multiplyDecimals, scaledFloats('*', binaryFloat(func(a, b float64) float64 { return a * b }))).or(
			takes(Duration, batch.Int).gives(Duration, checked(multiply, errDurationRange)),
			takes(batch.Int, Duration).gives(Duration, checked(multiply, errDurationRange)),
			takes(Duration, batch.Float).gives(Duration, scaleDuration(0, 1)),
			takes(batch.Float, Duration).gives(Duration, scaleDuration(1, 0))),
		numbers("/", "a / b", "Divides numbers or durations. Two ints give a float.",
			nil, quotientType, divideDecimals(batch.Decimal.Quo), division(func(a, b float64) float64 { return a / b })).or(
			twoDurations.gives(batch.Float, perRow(divideDurations))),
		numbers("%", "a % b", "The remainder, with the sign of `a`.", remainder, remainderType, divideDecimals(batch.Decimal.Rem), division(math.Mod)),
		operation("**", "a ** b", "A power, as a float.", twoFloats.gives(batch.Float, binaryFloat(math.Pow))),
	}
}
