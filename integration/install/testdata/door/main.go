package main

import "fmt"

//go:generate go tool fsmgen generate --tests door.yaml

func main() {
	door := NewDoor()
	fmt.Println(door.Open())
	fmt.Println(door.Open())
}
