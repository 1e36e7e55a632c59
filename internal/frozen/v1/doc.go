// Package parcel is frozen output of version 1, from a spec that uses every key.
package parcel
