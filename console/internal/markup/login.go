package markup

// A Login has an embedded struct, which a spec cannot declare.
type Login struct{ Secrets }

// Secrets is the part of a Login that a console would hide.
type Secrets struct{ Password string }
