// Walk is compiled beside the code of a machine named maze. It wanders through
// the maze, and prints the nanoseconds that a move takes and the number of
// states that it has seen.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"time"
)

func main() {
	all := []MazeEvent{
		MazeEventE0{}, MazeEventE1{}, MazeEventE2{}, MazeEventE3{}, MazeEventE4{},
		MazeEventE5{}, MazeEventE6{}, MazeEventE7{}, MazeEventE8{}, MazeEventE9{},
	}
	// Too many for the processor to learn, whatever the size of the maze.
	events := make([]MazeEvent, 1<<17)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range events {
		events[i] = all[random.IntN(len(all))]
	}
	maze, err := NewMaze(MazeData{Credit: 1 << 30})
	if err != nil {
		log.Fatal(err)
	}
	fire := func(e MazeEvent) {
		if err := maze.Fire(e); err != nil {
			log.Fatal(err)
		}
	}

	seen := map[MazeState]bool{}
	for _, e := range events {
		fire(e)
		seen[maze.State()] = true
	}
	best := time.Hour
	for range 20 {
		start := time.Now()
		for _, e := range events {
			fire(e)
		}
		best = min(best, time.Since(start))
	}
	fmt.Println(float64(best)/float64(len(events)), len(seen))
}
