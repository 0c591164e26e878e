package starter

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

const (
	// floatDigits is how many digits any float keeps, and narrowDigits how many a decimal has at the cost of an int.
	floatDigits, narrowDigits = 15, 18
	// spareDigits is the room that a decimal leaves for larger values than the file's.
	spareDigits = 3
	// Prices have cents, rates and fees a little more, and coins up to eight decimals.
	centScale, mostLooseScale, mostFixedScale = 2, 4, 8
)

var (
	moneyWords = strings.Fields("price prices amount amt cost costs fee fees tax vat revenue sales profit balance salary wage fare tip tolls paid payment " +
		"charge surcharge discount refund debit credit subtotal spend usd eur gbp chf preis betrag umsatz kosten saldo prix montant precio importe")
	// sumWords name money only if the values have cents.
	sumWords = strings.Fields("total sum value net gross summe netto brutto")
)

// digits describes how some numbers are written, given their decimal mark.
type digits struct {
	count int
	// whole is the most digits before the mark, and the scales count those after it.
	whole, leastScale, mostScale int
	// beyondFloat is set if a number is not what any float looks like.
	beyondFloat, exponents bool
}

func (d *digits) add(number []byte, mark byte) {
	var buffer [48]byte
	plain, point := buffer[:0], -1
	for _, c := range number {
		switch {
		case c-'0' < 10:
			plain = append(plain, c)
		case c == mark:
			point, plain = len(plain), append(plain, '.')
		case c|0x20 == 'e':
			d.exponents = true
			return
		}
	}
	one := digits{count: 1, whole: len(plain)}
	if point >= 0 {
		one.whole, one.leastScale, one.mostScale = point, len(plain)-point-1, len(plain)-point-1
	}
	if one.whole+one.mostScale > floatDigits && !d.beyondFloat {
		value, _ := strconv.ParseFloat(string(plain), 64) // One that is too large differs too.
		one.beyondFloat = !sameDigits(plain, strconv.AppendFloat(nil, value, 'f', one.mostScale, 64)) && !sameDigits(plain, strconv.AppendFloat(nil, value, 'f', -1, 64))
	}
	d.merge(one)
}

// sameDigits overlooks zeros that say nothing.
func sameDigits(a, b []byte) bool { return bytes.Equal(bytes.Trim(a, "0."), bytes.Trim(b, "0.")) }

func (d *digits) merge(other digits) {
	if d.count == 0 {
		d.leastScale = other.leastScale
	} else if other.count > 0 {
		d.leastScale = min(d.leastScale, other.leastScale)
	}
	d.count, d.whole, d.mostScale = d.count+other.count, max(d.whole, other.whole), max(d.mostScale, other.mostScale)
	d.beyondFloat, d.exponents = d.beyondFloat || other.beyondFloat, d.exponents || other.exponents
}

// fractionType returns the type for numbers that are not all ints: a decimal where their digits
// matter, a string if no decimal has room for those, and otherwise a float.
func (d digits) fractionType(name *field) batch.Type {
	isFixed := d.leastScale == d.mostScale
	switch {
	case d.exponents:
	case d.beyondFloat || d.mostScale == 0 && d.whole > floatDigits:
		return d.decimalType(d.mostScale)
	case name.hasWord(sumWords) && isFixed && d.mostScale == centScale:
		return d.decimalType(centScale)
	case !name.hasWord(moneyWords):
	case d.mostScale <= centScale || isFixed && d.mostScale <= mostFixedScale:
		return d.decimalType(max(centScale, d.mostScale))
	case d.mostScale <= mostLooseScale:
		return d.decimalType(mostLooseScale)
	}
	return batch.Float
}

func (d digits) decimalType(scale int) batch.Type {
	for _, precision := range []int{narrowDigits, batch.MaxPrecision} {
		if d.whole+spareDigits+scale <= precision {
			return batch.DecimalOf(precision, scale)
		}
	}
	return batch.String
}
