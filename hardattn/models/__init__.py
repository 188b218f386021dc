"""The networks that give each lattice state its policy."""
