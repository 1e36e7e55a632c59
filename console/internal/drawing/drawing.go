// Package drawing lays out a machine's graph with Graphviz, and returns its shapes and its
// text as data. A template writes them out, so nothing of Graphviz's reaches a page as markup.
package drawing

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"sync"

	"github.com/goccy/go-graphviz"
)

// maxGraph is the most bytes of DOT to lay out: some hundreds of states and arrows. More
// would be slow to draw, and too dense to read.
const maxGraph = 64 << 10

// ErrTooLarge is the error for a graph past that.
var ErrTooLarge = errors.New("the machine is too large to draw")

// A Drawing is a graph that has been laid out.
type Drawing struct {
	ViewBox string `xml:"viewBox,attr"`
	Graph   struct {
		Transform string `xml:"transform,attr"`
		Parts     []Part `xml:"g"`
	} `xml:"g"`
}

// A Part is a box, a frame or an arrow.
type Part struct {
	// Class is node, cluster or edge, and ID the name in the graph.
	Class    string    `xml:"class,attr"`
	ID       string    `xml:"title"`
	Paths    []Shape   `xml:"path"`
	Polygons []Shape   `xml:"polygon"`
	Ellipses []Ellipse `xml:"ellipse"`
	Texts    []Text    `xml:"text"`

	// State is the number of the state that it stands for, or zero. Right and Top are its corner.
	State      int     `xml:"-"`
	Right, Top float64 `xml:"-"`
}

// A Shape is a path, which has D, or a polygon, which has Points.
type Shape struct {
	D      string `xml:"d,attr"`
	Points string `xml:"points,attr"`
	Dashes string `xml:"stroke-dasharray,attr"`
}

// An Ellipse is a starting dot or a history.
type Ellipse struct {
	X       float64 `xml:"cx,attr"`
	Y       float64 `xml:"cy,attr"`
	RadiusX float64 `xml:"rx,attr"`
	RadiusY float64 `xml:"ry,attr"`
}

// A Text is one line of a label.
type Text struct {
	X      float64 `xml:"x,attr"`
	Y      float64 `xml:"y,attr"`
	Size   float64 `xml:"font-size,attr"`
	Anchor string  `xml:"text-anchor,attr"`
	Weight string  `xml:"font-weight,attr"`
	Style  string  `xml:"font-style,attr"`
	Text   string  `xml:",chardata"`
}

var (
	stateID = regexp.MustCompile(`^(?:cluster_)?s(\d+)$`)
	point   = regexp.MustCompile(`(-?[\d.]+),(-?[\d.]+)`)
)

// Layout draws the DOT of a machine.
func Layout(dot []byte) (*Drawing, error) {
	if len(dot) > maxGraph {
		return nil, ErrTooLarge
	}
	d := new(Drawing)
	svg, err := render(dot)
	if err == nil {
		err = xml.Unmarshal(svg, d)
	}
	if err != nil {
		return nil, fmt.Errorf("drawing the machine: %w", err)
	}
	for i := range d.Graph.Parts {
		d.Graph.Parts[i].locate()
	}
	return d, nil
}

func (p *Part) locate() {
	id := stateID.FindStringSubmatch(p.ID)
	if id == nil || len(p.Paths) == 0 {
		return
	}
	p.State, _ = strconv.Atoi(id[1])
	p.Right, p.Top = math.Inf(-1), math.Inf(1)
	for _, path := range p.Paths {
		for _, at := range point.FindAllStringSubmatch(path.D, -1) {
			x, _ := strconv.ParseFloat(at[1], 64)
			y, _ := strconv.ParseFloat(at[2], 64)
			p.Right, p.Top = max(p.Right, x), min(p.Top, y)
		}
	}
}

// graphvizMu guards the one instance of Graphviz that the library has for the whole program.
var graphvizMu sync.Mutex

func render(dot []byte) (_ []byte, err error) {
	graphvizMu.Lock()
	defer graphvizMu.Unlock()
	// A drawing is made in the background, where a panic would end the program.
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	ctx := context.Background()
	engine, err := graphviz.New(ctx)
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	graph, err := graphviz.ParseBytes(dot)
	if err != nil {
		return nil, err
	}
	defer graph.Close()
	// The page has the machine's name, and less room than a sheet of paper.
	graph.SetLabel("").SetRankSeparator(0.3)
	var svg bytes.Buffer
	err = engine.Render(ctx, graph, graphviz.SVG, &svg)
	return svg.Bytes(), err
}
