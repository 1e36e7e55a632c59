package drawing

import (
	"strings"
	"unicode"

	"github.com/fsmkit/fsmkit/internal/picture"
)

// A Text is one line. A note in a box starts at X, and any other line is centred there.
type Text struct {
	X, Y  int
	Title bool
	Text  string
}

// These match the font sizes in the style sheet.
const (
	titleSize, titleHeight = 12.8, 15 // bold, and so wider than its 12 pixels
	noteSize, noteHeight   = 10, 12
	// padding is the room beside the text in a box, and ruleHeight that between the title and the notes.
	padding, ruleHeight = 11, 8
	// labelPadding is the room beside the text of an arrow.
	labelPadding = 5
)

// textWidth estimates the width of the longest line in Helvetica, a little generously.
func textWidth(lines []string, size float64) int {
	var widest float64
	for _, line := range lines {
		var ems float64
		for _, r := range line {
			switch {
			case strings.ContainsRune("fijlrtI !'(),-./:;[]|\"", r):
				ems += 0.3
			case strings.ContainsRune("mwMW@%…", r):
				ems += 0.88
			case r >= 0x2000:
				ems += 1.1
			case unicode.IsUpper(r) || r == '&' || r > unicode.MaxLatin1:
				ems += 0.7
			default:
				ems += 0.56
			}
		}
		widest = max(widest, ems)
	}
	return int(widest*size) + 1
}

// caption returns the lines in a box.
func caption(b *picture.Box) (title, notes []string) {
	if b.Kind == picture.History {
		return []string{picture.HistoryMark(b.Deep) + " " + b.Title[0]}, nil
	}
	if b.Kind == picture.Fork {
		return nil, nil
	}
	return b.Title, b.Body()
}

func captionSize(b *picture.Box) (width, height int) {
	title, notes := caption(b)
	height = len(title) * titleHeight
	if len(notes) > 0 {
		height += ruleHeight + len(notes)*noteHeight
	}
	return max(textWidth(title, titleSize), textWidth(notes, noteSize)), height
}

// write puts the box's caption in the middle of a place.
func (b *Box) write(place Rect) {
	title, notes := caption(b.Box)
	width, height := captionSize(b.Box)
	left, y := place.middle()-width/2, place.Y+(place.Height-height)/2
	for _, line := range title {
		y += titleHeight
		b.Texts = append(b.Texts, Text{X: place.middle(), Y: y - 3, Title: true, Text: line})
	}
	if len(notes) > 0 {
		b.Rule = Rect{X: left, Y: y + ruleHeight/2, Width: width}
		b.Texts = append(b.Texts, noteTexts(notes, left, y+ruleHeight)...)
	}
}

func noteTexts(lines []string, left, top int) []Text {
	texts := make([]Text, len(lines))
	for i, line := range lines {
		texts[i] = Text{X: left, Y: top + (i+1)*noteHeight - 2, Text: line}
	}
	return texts
}
