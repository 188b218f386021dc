"""Exercises and toy tasks for the lessons. `hardattn.course` lists the public names."""
