package nexmark

import (
	"math/bits"

	"github.com/tidemark/tidemark/eventtime"
)

const (
	// Each round of events has one person, then three auctions, then bids.
	round, peoplePerRound, auctionsPerRound = 50, 1, 3
	bidsPerRound                            = round - peoplePerRound - auctionsPerRound

	firstID = 1000
	// Sellers, bidders and auctions that are not hot come from this many of the newest.
	activePeople, openAuctions = 1000, 100
	// A hot person or auction gives way to another after this many new ones.
	reign = 100
	// longestAuction, in events, is twice the time in which openAuctions begin.
	longestAuction = 2 * openAuctions * round / auctionsPerRound
)

// market makes each event from its number alone, in integers so that all machines
// agree. Saved positions rely on its values never changing.
type market struct {
	start, step, disorder int64
	seed                  uint64
}

// capacity returns how many events have valid timestamps.
func (m *market) capacity() int64 { return max(0, (eventtime.Latest-m.start)/m.step-longestAuction) }

type event struct {
	number, time, step int64
	// random is the state of a SplitMix64 sequence of the event's own.
	random uint64
}

const golden = 0x9e3779b97f4a7c15

func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (m *market) event(number int64) event {
	e := event{number: number, step: m.step, random: scramble(m.seed + uint64(number)*golden)}
	e.time = m.start + number*m.step - e.below(m.disorder+1)
	return e
}

func (e *event) below(limit int64) int64 {
	e.random += golden
	value, _ := bits.Mul64(scramble(e.random), uint64(limit))
	return int64(value)
}

// newestPerson and newestAuction count from 0, and include the event itself.
func (e *event) newestPerson() int64 { return e.number / round }

func (e *event) newestAuction() int64 {
	return e.number/round*auctionsPerRound + min(e.number%round-peoplePerRound, auctionsPerRound-1)
}

// choose returns the id of the hot one in so many quarters of cases, and otherwise any recent one.
func (e *event) choose(newest, recent, hot, hotQuarters int64) int64 {
	chosen := newest - e.below(min(recent, newest+1))
	if e.below(4) < hotQuarters {
		chosen = min(newest, newest/reign*reign+hot)
	}
	return firstID + chosen
}

func (e *event) seller() int64  { return e.choose(e.newestPerson(), activePeople, 0, 3) }
func (e *event) bidder() int64  { return e.choose(e.newestPerson(), activePeople, 1, 3) }
func (e *event) auction() int64 { return e.choose(e.newestAuction(), openAuctions, 0, 2) }

var magnitudes = [...]int64{1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// price is in cents, from one dollar to a million, with each number of digits equally likely.
func (e *event) price() int64 {
	least := magnitudes[e.below(int64(len(magnitudes)))]
	return least + e.below(9*least)
}

// letters is where random text is cut from.
var letters = func() (text [8192]byte) {
	var e event
	for i := range text {
		text[i] = 'a' + byte(e.below(26))
	}
	return text
}()

func (e *event) text(least, most int64) []byte {
	from := e.below(int64(len(letters)) - most)
	return letters[from : from+least+e.below(most-least+1)]
}
