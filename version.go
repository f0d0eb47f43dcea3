package venn

// Version is this build's version. Release builds set it with the linker.
var Version = "0.1.0"
