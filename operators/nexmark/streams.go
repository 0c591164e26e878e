package nexmark

import "github.com/tidemark/tidemark/batch"

// stream is one kind of event.
type stream struct {
	// Of each round of events it has share, starting at offset.
	offset, share int64
	schema        batch.Schema
	// room is how many bytes to set aside for a row of each string column.
	room  map[string]int
	write func(event, []batch.Column)
}

func (s *stream) eventOf(row int64) int64 { return row/s.share*round + s.offset + row%s.share }

func (s *stream) rowsBefore(event int64) int64 {
	return event/round*s.share + min(max(event%round-s.offset, 0), s.share)
}

// The column "extra" pads a person to about 200 bytes, an auction to 500 and a bid to 100.
var streams = map[string]stream{
	"people": {
		share: peoplePerRound, write: writePerson,
		schema: batch.Schema{
			{Name: "id", Type: batch.Int}, {Name: "name", Type: batch.String}, {Name: "email", Type: batch.String},
			{Name: "credit_card", Type: batch.String}, {Name: "city", Type: batch.String}, {Name: "state", Type: batch.String},
			{Name: "ts", Type: batch.Timestamp}, {Name: "extra", Type: batch.String},
		},
		room: map[string]int{"name": 17, "email": 22, "credit_card": 19, "city": 11, "state": 2, "extra": 130},
	},
	"auctions": {
		offset: peoplePerRound, share: auctionsPerRound, write: writeAuction,
		schema: batch.Schema{
			{Name: "id", Type: batch.Int}, {Name: "item_name", Type: batch.String}, {Name: "description", Type: batch.String},
			{Name: "initial_bid", Type: batch.Int}, {Name: "reserve", Type: batch.Int}, {Name: "ts", Type: batch.Timestamp},
			{Name: "expires", Type: batch.Timestamp}, {Name: "seller", Type: batch.Int}, {Name: "category", Type: batch.Int},
			{Name: "extra", Type: batch.String},
		},
		room: map[string]int{"item_name": 20, "description": 100, "extra": 400},
	},
	"bids": {
		offset: peoplePerRound + auctionsPerRound, share: bidsPerRound, write: writeBid,
		schema: batch.Schema{
			{Name: "auction", Type: batch.Int}, {Name: "bidder", Type: batch.Int}, {Name: "price", Type: batch.Int},
			{Name: "ts", Type: batch.Timestamp}, {Name: "extra", Type: batch.String},
		},
		room: map[string]int{"extra": 72},
	},
}

const firstCategory, categories = 10, 5

var (
	states = []string{"AZ", "CA", "ID", "OR", "WA", "WY"}
	// cities holds one for each of states.
	cities = []string{"Tucson", "Sacramento", "Boise", "Eugene", "Spokane", "Laramie"}
)

func writePerson(e event, to []batch.Column) {
	var scratch [32]byte
	to[0].AppendInt(firstID + e.newestPerson())
	to[1].AppendText(append(append(append(scratch[:0], e.text(3, 8)...), ' '), e.text(3, 8)...))
	to[2].AppendText(append(append(scratch[:0], e.text(3, 10)...), "@example.com"...))
	card := append(scratch[:0], "0000 0000 0000 0000"...)
	for i := range card {
		if card[i] != ' ' {
			card[i] += byte(e.below(10))
		}
	}
	to[3].AppendText(card)
	place := e.below(int64(len(states)))
	to[4].AppendString(cities[place])
	to[5].AppendString(states[place])
	to[6].AppendInt(e.time)
	to[7].AppendText(e.text(100, 150))
}

func writeAuction(e event, to []batch.Column) {
	initial := e.price()
	to[0].AppendInt(firstID + e.newestAuction())
	to[1].AppendText(e.text(3, 20))
	to[2].AppendText(e.text(3, 100))
	to[3].AppendInt(initial)
	to[4].AppendInt(initial + e.price())
	to[5].AppendInt(e.time)
	to[6].AppendInt(e.time + e.step*(1+e.below(longestAuction)))
	to[7].AppendInt(e.seller())
	to[8].AppendInt(firstCategory + e.below(categories))
	to[9].AppendText(e.text(305, 457))
}

func writeBid(e event, to []batch.Column) {
	to[0].AppendInt(e.auction())
	to[1].AppendInt(e.bidder())
	to[2].AppendInt(e.price())
	to[3].AppendInt(e.time)
	to[4].AppendText(e.text(55, 81))
}
