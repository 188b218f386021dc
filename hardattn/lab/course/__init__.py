"""Exercises and toy tasks. `hardattn.course` lists the public names."""
